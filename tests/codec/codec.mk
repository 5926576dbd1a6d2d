# giflib is the second opinion on GIF.
TEST_PACKAGES += libgif-dev
LINT_PACKAGES += libgif-dev
$(BUILD)/tests/codec/test_gif $(BUILD)/tests/codec/test_palette: LDLIBS += -lgif
