# `make fuzz` gives each reader, and the exports, ten minutes. ARGS="--seconds 60 folded svg" narrows that.

FUZZ_FLAGS = CC=clang BUILD=$(BUILD)/fuzz CFLAGS="-O1 -g" SANITIZE=address,undefined,fuzzer-no-link

.PHONY: fuzz
fuzz: all
	$(Q)$(call need,build fuzz)
	$(Q)$(MAKE) $(PARALLEL) $(FUZZ_FLAGS) $(BUILD)/fuzz/target
	$(Q)"$(PYTHON)" tests/fuzz/run.py $(BUILD) $(ARGS)

$(BUILD)/target: $(BUILD)/tests/fuzz/target.o $(BUILD)/libhotpickle.a
	@$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@

-include $(BUILD)/tests/fuzz/target.d
