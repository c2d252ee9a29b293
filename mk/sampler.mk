# The part of `record` that is loaded into the program: one extension module for every Python from
# 3.9, embedded in the command. It is never sanitized, since the program's Python is not.

SAMPLER = $(BUILD)/src/record/hotpickle_native.so
SAMPLER_SOURCES = $(wildcard src/record/sampler/*.c) \
    $(addprefix src/base/,buffer.c intern.c locale.c map.c memory.c str.c utf8.c)
SAMPLER_OBJECTS = $(patsubst src/%.c,$(BUILD)/sampler/%.o,$(SAMPLER_SOURCES))

$(BUILD)/sampler/%.o: src/%.c $(BUILD)/settings/flags $(BUILD)/python.cflags
	@$(call say,CC,$<) && mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE_FLAGS) $(PYTHON_CFLAGS) -O2 -fPIC -fvisibility=hidden -ffunction-sections \
	    -MMD -MP -c $< -o $@

$(SAMPLER): $(SAMPLER_OBJECTS)
	@$(call say,LINK,$@) && mkdir -p $(@D)
	$(Q)$(CC) $(MODULE_FLAGS) -pthread \
	    $(if $(FOR_MACOS),-Xlinker -dead_strip,-s -Xlinker --gc-sections) $^ -ldl -o $@

-include $(SAMPLER_OBJECTS:.o=.d)
