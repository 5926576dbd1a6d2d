# make test-types    generates TypeScript from /openapi.json, then compiles and runs a client; needs npm's registry

CI_PACKAGES += nodejs $(if $(shell command -v npm),,npm)

.PHONY: test-types

test-types:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) curl $(if $(shell command -v npm),,nodejs npm)
	@$(MAKE) all
	@tests/types/run $(BUILD)/blendd $(BUILD)/types
