# Chromium only recommends its sandbox, but will not start without it where a user may not make namespaces.
TEST_PACKAGES += chromium chromium-sandbox chromium-driver python3-selenium
SCRIPT_TESTS += test-playground

.PHONY: test-playground screenshot

# Debian's Python, which is the one that has Debian's Selenium.
test-playground: $(BUILD)/blendd
	@BLENDD=$< /usr/bin/python3 tests/playground/test_playground.py

screenshot: $(BUILD)/blendd
	@BLENDD=$< /usr/bin/python3 tests/playground/screenshot.py docs/images/playground.png
