SCRIPT_TESTS += test-animations

.PHONY: test-animations

test-animations: $(BUILD)/blendd
	@BLENDD=$< /usr/bin/python3 -B tests/animation/test_in_chromium.py
