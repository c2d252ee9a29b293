# make            build build/hotpickle         make test     run the tests
# make demo       report on a recording         make lint     run the linters
# make install    into PREFIX, below DESTDIR    make bench    compare with other tools
# make clean      remove what was built         make fuzz     fuzz each reader
# make wheel      one wheel for every Python    make fixtures record pyfixtures anew
# docs/install.md explains the variables, and docs/architecture.md the other targets.

PYTHON ?= python3
BUILD ?= build
CFLAGS ?= -O2 -g
PREFIX ?= /usr/local

.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory
Q = $(if $(V),,@)
say = $(if $(V)$(findstring s,$(firstword -$(MAKEFLAGS))),:,printf '  %-7s %s\n' $1 $2)

.PHONY: all demo bench fixtures clean FORCE
all: $(BUILD)/hotpickle

include mk/build.mk mk/tools.mk mk/test.mk mk/lint.mk mk/install.mk mk/wheel.mk
-include mk/fuzz.mk

demo:
	$(Q)$(call need,build)
	$(Q)$(MAKE) $(PARALLEL) all
	$(BUILD)/hotpickle pyfixtures/recordings/dispatcher.prof --source-root pyfixtures/programs

bench: all $(VENV)/test.installed
	$(Q)$(IN_VENV) python tests/bench/run.py $(ARGS)

fixtures:
	$(Q)"$(PYTHON)" pyfixtures/record.py $(ARGS)

clean:
	rm -rf $(BUILD) dist src/*.egg-info
