TEST_PACKAGES += zbar-tools
SCRIPT_TESTS += test-layout

.PHONY: test-layout

# SEED=N and TREES=N choose other and more random trees.
test-layout: $(BUILD)/blendd
	@BLENDD=$< PYTHONPATH=tests/playground /usr/bin/python3 -B tests/layout/test_chromium.py
