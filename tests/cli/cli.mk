# The example clients in docs/clients.
TEST_PACKAGES += nodejs openssl python3
