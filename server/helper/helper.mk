# blendd-helper, the second program. It is never built with a sanitizer: those need the files and the addresses
# that it gives up. Its own parsers are checked by the fuzzer, which links them in.

HELPER := $(BUILD)/blendd-helper
HELPER_SOURCES := $(sort $(shell find server/helper -name '*.c')) core/codec/confined/markup.c
HELPER_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(HELPER_LIBRARIES) 2>/dev/null))
HELPER_LDLIBS := $(shell pkg-config --libs $(HELPER_LIBRARIES) 2>/dev/null) -lm
helper_objects_of = $(patsubst %.c,$(BUILD)/%.helper.o,$1)

$(BUILD)/blendd: | $(HELPER)

$(HELPER): $(call helper_objects_of,$(HELPER_SOURCES))
	@echo "link $@"
	@$(filter-out $(SANITIZE_$(SANITIZE)),$(LINK)) -o $@ $^ $(HELPER_LDLIBS)

$(BUILD)/%.helper.o: %.c
	@mkdir -p $(@D) && echo "compile $< for the helper"
	@$(filter-out $(SANITIZE_$(SANITIZE)),$(COMPILE)) $(HELPER_CFLAGS) -O3 -c -o $@ $<

$(BUILD)/server/helper/%: LIBRARY_CFLAGS += $(HELPER_CFLAGS)
