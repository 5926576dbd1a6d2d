# make test-minio        the tests of buckets against a real S3 server, which micromamba installs
#   MINIO=program            use this one instead

TEST_PACKAGES += python3 openssl fontconfig
SCRIPT_TESTS += test-origins
MINIO ?= build/minio/bin/minio

.PHONY: test-origins test-minio

test-origins: $(BUILD)/blendd
	@BLENDD=$< /usr/bin/python3 -B tests/source/test_origins.py

test-minio: $(BUILD)/blendd $(MINIO)
	@BLENDD=$< MINIO=$(MINIO) /usr/bin/python3 -B tests/source/test_origins.py Bucket

build/minio/bin/minio:
	micromamba create --yes --quiet --prefix $(abspath build/minio) --override-channels -c conda-forge minio-server
