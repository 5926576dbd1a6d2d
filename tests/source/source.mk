# make test-minio        the tests of buckets against a real S3 server, which micromamba installs. Without
#                        micromamba they are skipped, or fail if the variable CI is set
#   MINIO=program            use this one instead

TEST_PACKAGES += python3 openssl fontconfig
SCRIPT_TESTS += test-origins
MINIO ?= build/minio/bin/minio

.PHONY: test-origins test-minio

test-origins: $(BUILD)/blendd
	@BLENDD=$< /usr/bin/python3 -B tests/source/test_origins.py

# Debian has no micromamba. CI must have it, so that these tests are never skipped there unnoticed.
ifneq ($(wildcard $(MINIO))$(filter-out file,$(origin MINIO))$(shell command -v micromamba),)
test-minio: $(BUILD)/blendd $(filter build/%,$(MINIO))
	@BLENDD=$< MINIO=$(MINIO) /usr/bin/python3 -B tests/source/test_origins.py Bucket
else
test-minio:
	@echo "test-minio $(if $(CI),failed,skipped): it needs micromamba, to install MinIO from conda-forge, or MINIO=program."
	@$(if $(CI),false,true)
endif

build/minio/bin/minio:
	micromamba create --no-rc --yes --quiet --prefix $(abspath build/minio) --override-channels -c conda-forge minio-server
