# `make test` installs what it lacks. The narrower targets only build and run.

UNIT_SOURCES := $(sort $(wildcard tests/unit/*.c))
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(filter tests/unit/test_%,$(UNIT_SOURCES)))
UNIT_SUPPORT = $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/unit/test_%,$(UNIT_SOURCES)))
THREADED_TESTS = $(patsubst %.c,$(BUILD)/%,\
    $(shell grep -lE 'jobs|hp_parallel|pthread_' /dev/null $(filter tests/unit/test_%,$(UNIT_SOURCES))))
PYTEST = $(IN_VENV) python3 -m pytest $(ARGS)

.PHONY: test consumers test-programs test-unit test-threads test-cli test-python test-install \
    test-platforms test-sanitized test-sanitized-recorder
test:
	$(Q)$(call need,build venv test)
	$(Q)$(MAKE) $(PARALLEL) consumers $(VENV)/test.installed test-programs
	$(Q)$(MAKE) test-unit
	$(Q)$(PYTEST) --numprocesses auto --dist loadfile tests/cli tests/python

consumers:
	$(Q)$(call need,consumers) || echo "The tests that need those will be skipped."
	$(Q)if command -v npm >/dev/null; then $(MAKE) $(NODE_TOOLS); fi

test-programs: all $(UNIT_TESTS)

$(UNIT_TESTS): %: %.o $(UNIT_SUPPORT) $(BUILD)/libhotpickle.a
	@$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ -lcmocka $(LIBS) -o $@

run_each = failed=; for test in $2; do $1 $$test || failed="$$failed $$test"; done; \
    [ -z "$$failed" ] || { echo "failed:$$failed" >&2; exit 1; }

test-unit: $(UNIT_TESTS)
	$(Q)$(call run_each,$(RUN_WITH),$^)

# ThreadSanitizer before GCC 14 cannot start when the kernel randomises addresses widely.
test-threads: $(THREADED_TESTS)
	$(Q)$(call run_each,$(shell setarch -R true 2>/dev/null && echo setarch -R),$^)

test-cli test-python: test-%: all
	$(Q)$(PYTEST) tests/$*

# Left out: tests that spend their time in a browser, a compiler or a recorded program, or that
# read only files; and `damage`, which the C tests repeat. Those that limit memory are skipped.
UNSANITIZED = accuracy damage docs fix* hooks* layers library manual page* real_suites record* \
    requests sample* services* unchanged wrong_numbers
test-sanitized: all
	$(Q)HOTPICKLE_SANITIZED=1 HOTPICKLE_REQUIRE_TOOLS= $(PYTEST) --numprocesses auto tests/cli \
	    $(patsubst %,--ignore-glob='*/test_%.py',$(UNSANITIZED))

RECORDER_TESTS = $(wildcard $(patsubst %,tests/cli/test_%*.py,hooks record requests sample services \
    unchanged))
test-sanitized-recorder: all
	$(Q)HOTPICKLE_SANITIZED=1 $(PYTEST) --numprocesses auto --dist loadfile $(RECORDER_TESTS)

test-platforms: $(VENV)/test.installed
	$(Q)$(call need,build platforms)
	$(Q)$(MAKE) wheels
	$(Q)$(PYTEST) tests/install/test_platforms.py tests/install/test_wheel.py::test_each_python_with_uv

test-install: $(VENV)/test.installed
	$(Q)$(call need,build platforms)
	$(Q)$(MAKE) wheels
	$(Q)$(PYTEST) --numprocesses auto --dist loadgroup tests/install

-include $(patsubst %.c,$(BUILD)/%.d,$(UNIT_SOURCES))
