# What `record` loads into the program: one extension module for every Python from 3.9, embedded in
# the command. src/inside/heap.h says why it has its own allocator; a sanitizer needs the usual one.

NATIVE = $(BUILD)/src/inside/hotpickle_native.so
NATIVE_SOURCES = $(wildcard src/inside/*.c src/inside/*/*.c) src/model/path.c src/model/yours.c \
    $(addprefix src/base/,buffer.c intern.c locale.c map.c memory.c str.c utf8.c)
NATIVE_OBJECTS = $(patsubst src/%.c,$(BUILD)/sampler/%.o,$(NATIVE_SOURCES))
# The flags are GCC's. The fuzzers, which clang builds, record nothing.
ifneq ($(if $(IS_CLANG),,$(findstring address,$(SANITIZE))),)
NATIVE_FLAGS = -O1 -g1 -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
# Only a copy of this runtime that shares no name with the other one obeys log_path.
NATIVE_LINK_FLAGS = -static-libubsan -Xlinker --exclude-libs=ALL
# The program's Python is not sanitized, so it must be given the library first. That looks for C++'s
# `throw` only at the start. Without a path, a Python from conda gets its own, newer libstdc++.
PRELOAD := $(shell $(CC) -print-file-name=libasan.so):libstdc++.so.6
$(BUILD)/src/record/recorder.o: private ALL_CFLAGS += -DHP_PRELOAD=\"$(PRELOAD)\"
$(BUILD)/src/record/recorder.o: mk/inside.mk
else
NATIVE_FLAGS = -O2 $(foreach name,calloc realloc free,-D$(name)=hp_heap_$(name))
NATIVE_LINK_FLAGS = $(if $(FOR_MACOS),-Xlinker -dead_strip,-s -Xlinker --gc-sections)
endif

NATIVE_LINK = $(CC) $(MODULE_FLAGS) $(NATIVE_FLAGS) $(NATIVE_LINK_FLAGS) -pthread

$(BUILD)/settings/native: FORCE
	@$(call remember,$(NATIVE_LINK))

$(BUILD)/sampler/%.o: src/%.c $(addprefix $(BUILD)/,settings/native settings/flags python.cflags)
	@$(call say,CC,$<) && mkdir -p $(@D)
	$(Q)$(CC) $(LANGUAGE_FLAGS) $(PYTHON_CFLAGS) $(NATIVE_FLAGS) $(if $(WERROR),-Werror) -fPIC \
	    -fvisibility=hidden -ffunction-sections -MMD -MP -c $< -o $@

$(NATIVE): $(NATIVE_OBJECTS)
	@$(call say,LINK,$@) && mkdir -p $(@D)
	$(Q)$(NATIVE_LINK) $^ -ldl -o $@

-include $(NATIVE_OBJECTS:.o=.d)
