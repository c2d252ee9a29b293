# What development needs beyond the compiler: system packages, Python tools and the viewer's tools.

VENV ?= build/venv
TOOLCHAIN = CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' LDFLAGS='$(LDFLAGS)'
IN_VENV = PATH="$(abspath $(VENV))/bin:$$PATH" HOTPICKLE="$(abspath $(BUILD))/hotpickle"

# Installs what is missing from the named groups of mk/needs.py.
need = $(TOOLCHAIN) "$(PYTHON)" -B mk/needs.py $1

# For a nested make, unless the user chose.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

$(VENV).python: FORCE
	@$(call remember,$(PYTHON_ID))

$(VENV)/pyvenv.cfg: $(VENV).python
	$(Q)$(call need,venv)
	$(Q)"$(PYTHON)" -m venv --clear $(VENV)

$(patsubst %,$(VENV)/%.installed,test lint wheel): $(VENV)/%.installed: requirements/%.txt \
    $(VENV)/pyvenv.cfg
	@echo "Installing $< into $(VENV)"
	$(Q)$(VENV)/bin/python -m pip install --quiet --no-compile -r $<
	@touch $@
$(VENV)/lint.installed: | $(VENV)/test.installed

NODE_TOOLS = node_modules/.installed
$(NODE_TOOLS): package.json
	@echo "Installing package.json into node_modules"
	$(Q)npm install --silent --no-audit --no-fund
	@touch $@
