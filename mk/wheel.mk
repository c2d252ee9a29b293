# What the wheel holds beside the package: the core as a module for the stable ABI, its scripts, and
# the command that starts it. setup.py asks for `wheel-files`; they need no libpython.

WHEEL = $(BUILD)/wheel
CORE = $(WHEEL)/core.so
CORE_SUFFIX ?= .abi3.so
CORE_OBJECTS = $(BUILD)/src/wheel/module.o \
    $(filter-out $(BUILD)/src/cli/main.o $(EMBEDDING_OBJECTS),$(CLI_OBJECTS) $(LIB_OBJECTS))
LAUNCHER_OBJECTS = $(patsubst %,$(BUILD)/src/%.o,wheel/launcher model/path \
    $(addprefix base/,buffer locale memory process str utf8))

.PHONY: wheel wheels wheel-files
wheel wheels:
	$(Q)$(MAKE) $(PARALLEL) manuals $(VENV)/wheel.installed
	$(Q)$(IN_VENV) python -B mk/cross.py $(BUILD) $(if $(filter wheels,$@),all,$(PLATFORM))

wheel-files: $(CORE) $(WHEEL)/hotpickle
	$(Q)rm -rf $(WHEEL)/_core && mkdir $(WHEEL)/_core && cp src/wheel/start.py $(WHEEL)/_core
	$(Q)cp $(CORE) $(WHEEL)/_core/hotpickle_core$(CORE_SUFFIX)
	$(Q)for script in $(CORE_SCRIPTS); do cp $$script $(WHEEL)/_core/hotpickle_$${script##*/}; done

$(CORE): $(CORE_OBJECTS)
	@$(call say,LINK,$@) && mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(MODULE_FLAGS) $^ $(SYSTEM_LIBS) -o $@

$(WHEEL)/hotpickle: $(LAUNCHER_OBJECTS)
	@$(call say,LINK,$@) && mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -o $@

-include $(wildcard $(BUILD)/src/wheel/*.d)
