TEST_PACKAGES += prometheus
