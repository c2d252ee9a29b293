# A C file that passed is checked again only when it, one of its headers or a setting changes.

C_FILES = $(sort $(shell find docs include src tests -name '*.[ch]'))
C_CHECKED = $(patsubst %.c,$(BUILD)/lint/%.checked,$(filter %.c,$(C_FILES)))
SCRIPTS = $(wildcard src/*/scripts/*.py src/inside/probes/*.py)

# How far the analyser follows each function. Its own 225000 takes six times as long.
TIDY_NODES ?= 20000
# Some of the compiler's warnings come from its optimiser.
LINT_CFLAGS ?= -O2

.PHONY: lint lint-format lint-c lint-python lint-viewer
lint:
	$(Q)$(call need,build test lint)
	$(Q)$(MAKE) $(PARALLEL) --keep-going lint-format lint-python lint-viewer lint-c

lint-format:
	@$(call say,FORMAT,"all C")
	$(Q)clang-format --dry-run -Werror $(C_FILES)

lint-c: $(C_CHECKED)

$(BUILD)/settings/lint: FORCE
	@$(call remember,$(LINT_CFLAGS) $(TIDY_NODES))

$(BUILD)/lint/%.checked: %.c .clang-tidy $(BUILD)/python_build.h $(BUILD)/settings/lint
	@$(call say,TIDY,$<) && mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE_FLAGS) $(call python_flags_for,$<) $(LINT_CFLAGS) -Werror \
	    -MMD -MP -MT $@ -MF $(@:.checked=.d) -S $< -o /dev/null
	$(Q)clang-tidy --quiet $< -- $(LANGUAGE_FLAGS) $(call python_flags_for,$<) \
	    -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) > $@ 2>&1 || \
	    { cat $@; exit 1; }

# Embedded scripts import one another as hotpickle_NAME, so mypy gets them under those names.
lint-python: $(VENV)/lint.installed
	@$(call say,RUFF,"all Python")
	$(Q)$(VENV)/bin/ruff check --quiet .
	$(Q)$(VENV)/bin/ruff format --quiet --diff .
	@$(call say,MYPY,"src mk setup.py")
	@rm -rf $(BUILD)/lint/scripts && mkdir -p $(BUILD)/lint/scripts
	@for script in $(SCRIPTS); do cp $$script $(BUILD)/lint/scripts/hotpickle_$${script##*/}; done
	$(Q)$(VENV)/bin/mypy --strict --cache-dir $(BUILD)/lint/mypy src/hotpickle src/wheel mk \
	    setup.py docs/examples examples/shop/record.py $(BUILD)/lint/scripts

lint-viewer: $(NODE_TOOLS)
	@$(call say,NPM,"run lint")
	$(Q)npm run --silent lint

-include $(shell find $(BUILD)/lint -name '*.d' 2>/dev/null)
