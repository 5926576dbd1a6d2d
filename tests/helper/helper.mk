# A copy of the daemon beside a helper whose only decoder misbehaves on purpose.
ROGUE := $(BUILD)/rogue

ROGUE_HELPERS := $(ROGUE)/blendd-helper-plain $(ROGUE)/blendd-helper-heif $(ROGUE)/blendd-helper-svg

$(ROGUE_HELPERS): $(call helper_objects_of,tests/helper/rogue.c $(filter-out %/main.c,$(wildcard server/helper/*.c)))
	@mkdir -p $(@D)
	@$(filter-out $(SANITIZE_$(SANITIZE)),$(LINK)) -o $@ $^ $(HELPER_LDLIBS)

$(ROGUE)/blendd: $(BUILD)/blendd | $(ROGUE_HELPERS)
	@ln -f $< $@

$(BUILD)/tests/helper/test_confinement.run: $(ROGUE)/blendd

# The parsers that are the project's own run inside their fuzzer, where the sanitizers see them.
FUZZ_SEEDS_parsers := tests/helper/files
$(BUILD)/tests/fuzz/fuzz_parsers: $(call objects_of,$(patsubst %,server/helper/formats/%.c,bmp bptc dds heif psd reading s3tc))
