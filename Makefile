# make          build build/blendd and its helper
# make run      install what is missing, build and serve
# make test     install what is missing and run the tests (SANITIZE=address or thread for a checked build)
# make lint     clang-format, clang-tidy, and a check that includes point one way
# The other targets are in the included files.

VERSION := 0.1.0
BUILD ?= build$(if $(SANITIZE),/$(SANITIZE))
MAKEFLAGS += --no-print-directory $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc))
MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null || uname -m)))

BUILD_PACKAGES := gcc libc6-dev pkgconf libmicrohttpd-dev libpng-dev libjansson-dev zlib1g-dev \
	libdeflate-dev libisal-dev libjpeg-dev libwebp-dev liblcms2-dev libpango1.0-dev \
	libharfbuzz-dev libfreetype-dev libfontconfig-dev libfribidi-dev libcairo2-dev \
	libcurl4-gnutls-dev libgnutls28-dev nettle-dev libxxhash-dev libinih-dev libqrencode-dev libbrotli-dev libzstd-dev
FONT_PACKAGES := fonts-noto-core fonts-noto-cjk fonts-noto-color-emoji
LIBRARIES := libmicrohttpd libpng jansson zlib libdeflate libisal libjpeg libwebp lcms2 \
	pango gobject-2.0 harfbuzz freetype2 fontconfig fribidi cairo libcurl gnutls nettle libxxhash inih \
	libqrencode libbrotlidec libzstd

# These are linked into the helper, and never into the daemon; see server/helper/helper.mk.
BUILD_PACKAGES += librsvg2-dev libde265-dev libavif-dev libjxl-dev libtiff-dev libopenexr-dev libstb-dev \
	libseccomp-dev
HELPER_LIBRARIES := librsvg-2.0 fontconfig libde265 libavif libjxl libjxl_threads libtiff-4 OpenEXR stb libseccomp \
	libwebp libdeflate lcms2

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef -Wvla \
	-Wwrite-strings $(if $(STRICT),-Werror)
HARDENING := -fstack-protector-strong -fstack-clash-protection -fPIE \
	$(if $(filter x86_64,$(MACHINE)),-fcf-protection,-mbranch-protection=standard) \
	$(if $(SANITIZE),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
SANITIZE_address := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
SANITIZE_thread := -fsanitize=thread

CFLAGS ?= $(if $(SANITIZE),-O1 -g1,-O2 -g)
LIBRARY_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LANGUAGE = -std=gnu11 -D_GNU_SOURCE -DBLENDD_VERSION='"$(VERSION)"' -I. $(LIBRARY_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(HARDENING) $(SANITIZE_$(SANITIZE)) -fno-math-errno -pthread \
	$(CFLAGS) -MMD -MP
LINK = $(CC) $(SANITIZE_$(SANITIZE)) -pthread -pie -Wl,-z,relro,-z,now,--as-needed $(CFLAGS) $(LDFLAGS)
LDLIBS := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm

# A *.simd.c file is compiled once for each instruction set; see core/simd/isa.h.
ISAS := portable $(if $(filter x86_64,$(MACHINE)),avx2 avx512)
KERNEL_FLAGS := $(if $(SANITIZE),,-O3) -ffp-contract=fast -fno-trapping-math
ISA_FLAGS_avx2 := -mavx2 -mfma -mbmi -mbmi2 -mlzcnt -mmovbe
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vbmi2

objects_of = $(patsubst %.c,$(BUILD)/%.o,$(filter-out %.simd.c,$1)) \
	$(foreach isa,$(ISAS),$(patsubst %.simd.c,$(BUILD)/%.$(isa).o,$(filter %.simd.c,$1)))
SOURCES := $(sort $(filter-out server/helper/%,$(shell find core server -name '*.c')))
ARCHIVE := $(BUILD)/libblendd.a

.PHONY: all run clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/blendd

$(BUILD)/blendd: $(BUILD)/server/main.o $(ARCHIVE)
	@echo "link $@"
	@$(LINK) -o $@ $^ $(LDLIBS)

$(ARCHIVE): $(call objects_of,$(filter-out server/main.c,$(SOURCES)))
	@rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D) && echo "compile $<"
	@$(COMPILE) -c -o $@ $<

define isa_rule
$$(BUILD)/%.$1.o: %.simd.c
	@mkdir -p $$(@D) && echo "compile $$< for $1"
	@$$(COMPILE) -DISA=$1 $$(ISA_FLAGS_$1) $$(KERNEL_FLAGS) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

run:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) curl
	@$(MAKE) all
	@config/run-example $(BUILD)/blendd

clean:
	rm -rf build

include $(wildcard config/*.mk docker/*.mk server/*/*.mk tests/*.mk tests/*/*.mk)
-include $(shell find $(BUILD)/core $(BUILD)/server $(BUILD)/tests -name '*.d' 2>/dev/null)
