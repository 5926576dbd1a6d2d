# Every tests/**/test_*.c is one Check program, run from the project's root. A folder's own *.mk file
# may add to TEST_PACKAGES, and to SCRIPT_TESTS the targets of tests that are not written in C.

TEST_PACKAGES += check curl
LINT_PACKAGES := clang-format clang-tidy python3 libpixman-1-dev
TEST_SOURCES := $(sort $(shell find tests -name 'test_*.c'))
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
TEST_SUPPORT := $(BUILD)/tests/libsupport.a
LINTED := $(sort $(shell find core server tests -name '*.[ch]'))

.PHONY: test check lint format ci-packages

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
	@config/install-packages $(BUILD_PACKAGES) check $(LINT_PACKAGES)
	@clang-format --dry-run --Werror $(LINTED)
	@tests/check-includes
	@$(MAKE) --output-sync=target $(patsubst %,tidy/%,$(shell ls -S $(filter %.c,$(LINTED))))

# A file that has passed is not analysed again until it, a header of its, or the checks change.
tidy/%.c: $(BUILD)/%.tidy ;

TIDY_LANGUAGE = $(LANGUAGE) $(if $(filter %.simd.c,$<),-DISA=$(lastword $(ISAS)) $(ISA_FLAGS_$(lastword $(ISAS))))

$(BUILD)/%.tidy: %.c .clang-tidy
	@mkdir -p $(@D) && $(CC) $(TIDY_LANGUAGE) -MM -MP -MT $@ -MF $@.d $<
	@clang-tidy --quiet $< -- $(TIDY_LANGUAGE) -fno-caret-diagnostics
	@touch $@

# Everything that .ci/run needs, in one go. Its steps run side by side, and apt takes one caller at a time.
ci-packages:
	@config/install-packages $(sort $(BUILD_PACKAGES) $(DATA_PACKAGES) $(TEST_PACKAGES) $(LINT_PACKAGES) \
		$(CI_PACKAGES)) $(MORE_PACKAGES)
