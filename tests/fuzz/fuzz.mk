# make fuzz                                        a short run of every tests/fuzz/fuzz_NAME.c
# make fuzz FUZZ_SECONDS=300 FUZZ_TARGETS=scene    a longer run of some
#
# A target starts from tests/fuzz/seeds/NAME/ and uses tests/fuzz/NAME.dict, if they exist. What it learns
# stays in build/fuzz/corpus/NAME/. An input that fails is saved in build/fuzz/failures/; to see it fail
# again, give it to build/fuzz/tests/fuzz/fuzz_NAME.

FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 10
FUZZ_SEED ?= 1
FUZZ_PACKAGES := check clang libclang-rt-dev
CI_PACKAGES += $(FUZZ_PACKAGES)
# Unrolled kernels with these checks take clang minutes to compile.
SANITIZE_fuzz := $(SANITIZE_address) -fsanitize=fuzzer-no-link -DUNROLLED=

.PHONY: fuzz

fuzz:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) $(FUZZ_PACKAGES)
	@$(MAKE) --output-sync=target CC=clang SANITIZE=fuzz BUILD=build/fuzz $(FUZZ_TARGETS:%=fuzz/%)

ifeq ($(SANITIZE),fuzz)
FUZZ_PROGRAMS := $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/fuzz_%)

$(FUZZ_PROGRAMS): %: %.o $(BUILD)/tests/libsupport.a $(ARCHIVE)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

fuzz/%: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $(BUILD)/corpus/$* $(BUILD)/failures
	@$< -seed=$(FUZZ_SEED) -max_total_time=$(FUZZ_SECONDS) -timeout=30 -len_control=0 -print_funcs=0 \
		-artifact_prefix=$(BUILD)/failures/$*- \
		$(addprefix -dict=,$(wildcard tests/fuzz/$*.dict)) $(BUILD)/corpus/$* $(wildcard tests/fuzz/seeds/$*) $(FUZZ_SEEDS_$*) \
		>$(BUILD)/$*.log 2>&1 || { grep -v '^#[0-9]' $(BUILD)/$*.log; exit 1; }
	@echo "fuzz $*: $$(grep '^Done' $(BUILD)/$*.log)"
endif
