# Chromium only recommends its sandbox, but will not start without it where a user may not make namespaces.
TEST_PACKAGES += chromium chromium-sandbox chromium-driver firefox-esr python3-selenium
SCRIPT_TESTS += test-playground

.PHONY: test-playground screenshot

# Debian's Python, which is the one that has Debian's Selenium. ONLY=WORD runs the tests with that in their names.
test-playground: $(BUILD)/blendd
	@BLENDD=$< /usr/bin/python3 -B tests/playground/run.py $(ONLY)

screenshot: $(BUILD)/blendd
	@BLENDD=$< /usr/bin/python3 -B tests/playground/screenshot.py docs/images
