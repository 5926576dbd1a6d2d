TEST_PACKAGES += prometheus openssl

# The daemon again, linked so that test_allocation can make its allocations fail.
WRAPPED := malloc calloc realloc aligned_alloc strdup buffer_acquire buffer_release

$(BUILD)/blendd-failing: $(BUILD)/server/main.o $(BUILD)/tests/http/failing_allocator.o $(ARCHIVE)
	@$(LINK) $(WRAPPED:%=-Wl,--wrap=%) -o $@ $^ $(LDLIBS)

$(BUILD)/tests/http/test_allocation.run: $(BUILD)/blendd-failing
