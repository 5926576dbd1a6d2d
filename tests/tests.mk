# Every tests/**/test_*.c is one Check program, run from the project's root. A folder's own *.mk file
# may add to TEST_PACKAGES, and to SCRIPT_TESTS the targets of tests that are not written in C.

TEST_PACKAGES += check curl
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_SUPPORT := $(BUILD)/tests/libsupport.a
LINTED := $(sort $(shell find core server tests -name '*.[ch]'))

.PHONY: test check lint format

test:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) --output-sync=target check $(if $(SANITIZE),,$(SCRIPT_TESTS))

check: $(TEST_PROGRAMS:%=%.run)

$(BUILD)/tests/%.run: $(BUILD)/tests/% $(BUILD)/blendd
	@BLENDD=$(BUILD)/blendd $<

$(TEST_PROGRAMS): %: %.o $(TEST_SUPPORT) $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

$(TEST_SUPPORT): $(call objects_of,$(wildcard tests/support/*.c))
	@rm -f $@ && $(AR) qcs $@ $^

format:
	@clang-format -i $(LINTED)

lint:
	@config/install-packages clang-format clang-tidy
	@clang-format --dry-run --Werror $(LINTED)
	@$(MAKE) --output-sync=target $(patsubst %,tidy/%,$(filter %.c,$(LINTED)))

tidy/%.c: %.c
	@clang-tidy --quiet $< -- $(LANGUAGE) $(TIDY_FLAGS) -fno-caret-diagnostics \
		$(if $(filter %.simd.c,$<),-DISA=$(lastword $(ISAS)) $(ISA_FLAGS_$(lastword $(ISAS))))
