# What `record` loads into the program: one extension module for every Python from 3.9, embedded in
# the command. src/inside/heap.h says why it has its own allocator; a sanitizer needs the usual one.

NATIVE = $(BUILD)/src/inside/hotpickle_native.so
NATIVE_SOURCES = $(wildcard src/inside/*.c src/inside/*/*.c) src/model/path.c src/model/yours.c \
    $(addprefix src/base/,buffer.c intern.c locale.c map.c memory.c str.c utf8.c)
NATIVE_OBJECTS = $(patsubst src/%.c,$(BUILD)/sampler/%.o,$(NATIVE_SOURCES))
ifneq ($(findstring address,$(SANITIZE)),)
NATIVE_FLAGS = -O1 -g1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer \
    -static-libubsan
# The program's Python is not sanitized, so it must be given the library first.
ALL_CFLAGS += -DHP_PRELOAD=\"$(shell $(CC) -print-file-name=libasan.so)\"
else
NATIVE_FLAGS = -O2 $(foreach name,calloc realloc free,-D$(name)=hp_heap_$(name))
endif

$(BUILD)/sampler/%.o: src/%.c mk/inside.mk $(BUILD)/settings/flags $(BUILD)/python.cflags
	@$(call say,CC,$<) && mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE_FLAGS) $(PYTHON_CFLAGS) $(NATIVE_FLAGS) $(if $(WERROR),-Werror) -fPIC \
	    -fvisibility=hidden -ffunction-sections -MMD -MP -c $< -o $@

$(NATIVE): $(NATIVE_OBJECTS)
	@$(call say,LINK,$@) && mkdir -p $(@D)
	$(Q)$(CC) $(MODULE_FLAGS) $(NATIVE_FLAGS) -pthread \
	    $(if $(FOR_MACOS),-Xlinker -dead_strip,-s -Xlinker --gc-sections) $^ -ldl -o $@

-include $(NATIVE_OBJECTS:.o=.d)
