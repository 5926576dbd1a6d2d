# make soak        20,000 mixed requests under --memory 512M (SOAK_REQUESTS=2000 for a short run)
# make overload    ten times the requests that the daemon can serve
#
# Both stay on loopback and end by themselves. Their figures mean most on a machine that is otherwise idle.

SOAK_REQUESTS ?= 20000
OVERLOAD_SECONDS ?= 10
LOAD_PROGRAMS := $(BUILD)/tests/load/soak $(BUILD)/tests/load/overload

.PHONY: soak overload

soak overload:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) check fontconfig
	@SOAK_REQUESTS=$(SOAK_REQUESTS) OVERLOAD_SECONDS=$(OVERLOAD_SECONDS) $(MAKE) $(BUILD)/tests/load/$@.run

$(LOAD_PROGRAMS): %: %.o $(patsubst %,$(BUILD)/tests/load/%.o,features mixture origin traffic) $(BUILD)/tests/libsupport.a $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)
