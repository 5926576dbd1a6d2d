# make test-package    builds the Debian package, and checks it and its systemd unit
# make test-image      builds docker/Dockerfile with buildah and renders build/image.png (MIRROR= overrides apt's)
# make test-arm64      cross-compiles the blend and filter kernels and runs their tests under qemu-user

TEST_PACKAGES += haproxy python3
SCRIPT_TESTS += shipping/install shipping/scale_out
PACKAGE_TEST_PACKAGES := python3 systemd man-db dpkg-dev
ARM64_PACKAGES := gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
CI_PACKAGES += $(PACKAGE_TEST_PACKAGES) $(ARM64_PACKAGES)

.PHONY: test-package test-image test-arm64

shipping/%: $(BUILD)/blendd $(BUILD)/blendd.1.in
	@BUILD=$(BUILD) /usr/bin/python3 -B tests/shipping/test_$*.py

test-package: deb
	@config/install-packages $(PACKAGE_TEST_PACKAGES)
	@$(MAKE) shipping/package

test-image:
	@config/install-packages buildah debootstrap curl
	@mkdir -p $(BUILD)
	@$(if $(filter 0,$(shell id -u)),,sudo) tests/shipping/try-image $(BUILD)/image.png $(MIRROR)

ARM64 := build/arm64
ARM64_LIBRARIES := $(ARM64)/root/usr/lib/aarch64-linux-gnu
KERNEL_TESTS := $(patsubst %.c,%,$(wildcard tests/blend/test_*.c tests/filter/test_*.c))
KERNEL_SOURCES := $(wildcard core/blend/*.c core/filter/*.c core/simd/*.c) \
	$(addprefix tests/support/,arithmetic.c main.c pictures.c random.c) tests/shipping/kernels_only.c

test-arm64:
	@config/install-packages $(ARM64_PACKAGES)
	@test -e $(ARM64_LIBRARIES)/libsubunit.a || tests/shipping/unpack-arm64 $(ARM64)/root check libsubunit-dev
	@$(MAKE) --output-sync=target CC=aarch64-linux-gnu-gcc BUILD=$(ARM64) \
		LIBRARY_CFLAGS='-isystem $(ARM64)/root/usr/include' $(KERNEL_TESTS:%=emulated/%)

emulated/%: $(BUILD)/%.o $(call objects_of,$(KERNEL_SOURCES))
	@$(LINK) -o $(BUILD)/$* $^ -L$(ARM64_LIBRARIES) -lcheck_pic -l:libsubunit.a -lm
	@qemu-aarch64 -L /usr/aarch64-linux-gnu $(BUILD)/$*
