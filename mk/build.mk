# Compiles the library and the command. New .c files and assets are found by themselves.

# The system that the result is for, as uname calls it.
SYSTEM := $(shell uname -s)
FOR_MACOS = $(filter Darwin,$(SYSTEM))

LANGUAGE_FLAGS = -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -pthread -Iinclude -Isrc -I$(BUILD)
# So that the library can become part of a shared object, at no cost to inlining.
ALL_CFLAGS = $(LANGUAGE_FLAGS) -fPIC $(if $(FOR_MACOS),,-fno-semantic-interposition) \
    $(if $(WERROR),-Werror) $(CPPFLAGS) $(CFLAGS)
ifdef SANITIZE
ALL_CFLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer -DHP_SANITIZED
# As two shared libraries, GCC's runtimes do not both obey log_path.
IS_CLANG := $(findstring clang,$(shell $(CC) --version))
ALL_CFLAGS += $(if $(IS_CLANG),,-static-libasan -static-libubsan)
endif

# An extension module finds Python's symbols in the process that loads it.
MODULE_FLAGS = -shared $(if $(FOR_MACOS),-undefined dynamic_lookup)
SYSTEM_LIBS = -lz -lm -ldl

# For recipes only: mk/python_build.py writes these files.
PYTHON_CFLAGS = $(shell cat $(BUILD)/python.cflags)
PYTHON_LIBS = $(shell cat $(BUILD)/python.libs)
LIBS = $(PYTHON_LIBS) $(SYSTEM_LIBS)
python_flags_for = $(if $(filter src/python/% src/inside/% src/wheel/%,$1),$(PYTHON_CFLAGS))

SOURCES := $(sort $(shell find src -name '*.c' -not -path 'src/inside/*' \
    -not -path 'src/wheel/*'))
CORE_SCRIPTS := $(sort $(wildcard src/python/scripts/*.py))
ASSETS := $(sort $(wildcard src/*/scripts/*.py src/inside/probes/*.py \
    $(addprefix src/report/page/viewer/*.,js css html)))
RULES := $(sort $(wildcard src/rules/data/*.cfg))
CLI_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter src/cli/%,$(SOURCES)))
LIB_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/%,$(SOURCES))) \
    $(BUILD)/assets.o $(BUILD)/bytecode.o $(BUILD)/rules.o
EMBEDDING_OBJECTS = $(BUILD)/src/python/embedded.o $(BUILD)/bytecode.o

# Rewrites the target only when the text differs, so that a changed setting rebuilds its users.
remember = mkdir -p $(@D) && text='$(subst ','\'',$1)' && \
    { [ "$$text" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$text" > $@; }
PYTHON_ID = $(or $(shell "$(PYTHON)" -c 'import sys; print(sys.base_prefix, sys.version)'),\
    $(error cannot run $(PYTHON); install Python 3.9 or later, or name it with PYTHON=))

$(BUILD)/settings/python: FORCE
	@$(call remember,$(PYTHON_ID) $(PYTHON_HEADERS) $(LIBPYTHON) $(CC))
$(BUILD)/settings/flags: FORCE
	@$(call remember,$(CC) $(ALL_CFLAGS) $(LDFLAGS))
$(BUILD)/settings/files: FORCE
	@$(call remember,$(SOURCES) $(ASSETS) $(RULES))

$(BUILD)/python.cflags: mk/python_build.py $(BUILD)/settings/python
	$(Q)$(TOOLCHAIN) "$(PYTHON)" -B $< headers $(BUILD) $(PYTHON_HEADERS)

$(BUILD)/python_build.h: mk/python_build.py $(BUILD)/python.cflags
	@$(call say,PROBE,"$(PYTHON)")
	$(Q)$(TOOLCHAIN) "$(PYTHON)" -B $< library $(BUILD) $(LIBPYTHON)

$(BUILD)/%.o: %.c $(BUILD)/settings/flags | $(BUILD)/python.cflags
	@$(call say,CC,$<) && mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CFLAGS) $(call python_flags_for,$<) -MMD -MP -c $< -o $@
$(filter $(BUILD)/src/python/%,$(LIB_OBJECTS)) $(BUILD)/src/wheel/module.o: $(BUILD)/python.cflags
$(BUILD)/src/python/embedded.o: $(BUILD)/python_build.h

include mk/inside.mk

$(BUILD)/assets.o: mk/assets.py $(ASSETS) $(NATIVE) $(BUILD)/settings/flags $(BUILD)/settings/files
	@$(call say,EMBED,"scripts and viewer")
	$(Q)"$(PYTHON)" $< hp_asset $(@:.o=.c) $(ASSETS) $(NATIVE)
	$(Q)$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@

$(BUILD)/bytecode.o: mk/assets.py $(CORE_SCRIPTS) $(addprefix $(BUILD)/settings/,flags files python)
	@$(call say,EMBED,bytecode)
	$(Q)"$(PYTHON)" $< hp_bytecode $(@:.o=.c) $(CORE_SCRIPTS)
	$(Q)$(CC) $(ALL_CFLAGS) -c $(@:.o=.c) -o $@

$(BUILD)/rules.o: mk/rules.py $(RULES) $(CORE_SCRIPTS) \
    src/rules/rules.h $(BUILD)/settings/flags $(BUILD)/settings/files
	@$(call say,EMBED,rules)
	$(Q)"$(PYTHON)" -B $< $(BUILD)/rules.c $(RULES)
	$(Q)$(CC) $(ALL_CFLAGS) -c $(BUILD)/rules.c -o $@

$(BUILD)/libhotpickle.a: $(LIB_OBJECTS)
	@$(call say,AR,$@) && rm -f $@
	$(Q)$(AR) qcs $@ $^

$(BUILD)/hotpickle: $(CLI_OBJECTS) $(BUILD)/libhotpickle.a
	@$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

-include $(patsubst %.o,%.d,$(CLI_OBJECTS) $(LIB_OBJECTS))
