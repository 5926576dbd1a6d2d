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
$(BUILD)/tests/fuzz/fuzz_parsers: $(call objects_of,$(patsubst %,server/helper/formats/%.c,bmp bptc dds heif lab psd reading s3tc))

# Draws tests/helper/files again, with the tools that people save such files with.
DRAWING_PACKAGES := python3-numpy python3-pil libosmesa6 libvips-tools libtiff-tools libavif-bin \
	libheif-examples libjxl-tools openexr

.PHONY: helper-files
helper-files:
	@config/install-packages $(DRAWING_PACKAGES)
	@/usr/bin/python3 tests/helper/draw-files.py
