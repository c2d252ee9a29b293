# `make fuzz` gives each reader, the exports and the stores ten minutes. ARGS="--seconds 60 folded svg" narrows that.

FUZZ_FLAGS = CC=clang BUILD=$(BUILD)/fuzz CFLAGS="-O1 -g" SANITIZE=address,undefined,fuzzer-no-link

.PHONY: fuzz
fuzz: all
	$(Q)$(call need,build fuzz)
	$(Q)$(MAKE) $(PARALLEL) $(FUZZ_FLAGS) $(BUILD)/fuzz/target $(BUILD)/fuzz/stores
	$(Q)"$(PYTHON)" tests/fuzz/run.py $(BUILD) $(ARGS)

$(BUILD)/target $(BUILD)/stores: $(BUILD)/%: $(BUILD)/tests/fuzz/%.o $(BUILD)/libhotpickle.a
	@$(call say,LINK,$@)
	$(Q)$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $^ $(LIBS) -o $@

-include $(BUILD)/tests/fuzz/target.d $(BUILD)/tests/fuzz/stores.d
