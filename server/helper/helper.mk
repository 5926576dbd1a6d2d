# The helper: a program for each file in programs/, because a fork costs more with each library that is loaded.
# It is never built with a sanitizer: those need the files and the addresses that it gives up. Its own parsers are
# checked by the fuzzer, which links them in.

HELPERS := $(patsubst server/helper/programs/%.c,$(BUILD)/blendd-helper-%,$(wildcard server/helper/programs/*.c))
HELPER_SOURCES := $(sort $(wildcard server/helper/*.c server/helper/formats/*.c)) \
	core/codec/confined/markup.c core/codec/confined/runs.c
HELPER_ARCHIVE := $(BUILD)/libhelper.a
HELPER_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(HELPER_LIBRARIES) 2>/dev/null))
HELPER_LDLIBS := $(shell pkg-config --libs $(HELPER_LIBRARIES) 2>/dev/null) -lm
helper_objects_of = $(patsubst %.c,$(BUILD)/%.helper.o,$1)

$(BUILD)/blendd: | $(HELPERS)

$(HELPER_ARCHIVE): $(call helper_objects_of,$(HELPER_SOURCES))
	@rm -f $@ && $(AR) rcs $@ $^

$(HELPERS): $(BUILD)/blendd-helper-%: $(BUILD)/server/helper/programs/%.helper.o $(HELPER_ARCHIVE)
	@echo "link $@"
	@$(filter-out $(SANITIZE_$(SANITIZE)),$(LINK)) -o $@ $^ $(HELPER_LDLIBS)

$(BUILD)/%.helper.o: %.c
	@mkdir -p $(@D) && echo "compile $< for the helper"
	@$(filter-out $(SANITIZE_$(SANITIZE)),$(COMPILE)) $(HELPER_CFLAGS) -O3 -c -o $@ $<

$(BUILD)/server/helper/%: LIBRARY_CFLAGS += $(HELPER_CFLAGS)
