# make soak        20,000 mixed requests under --memory 512M (SOAK_REQUESTS=2000 for a short run)
# make overload    ten times the requests that the daemon can serve
# make lock-waits  how long threads wait for each file's locks, in a soak on 16 threads
#
# They stay on loopback and end by themselves. Their figures mean most on a machine that is otherwise idle.

SOAK_REQUESTS ?= 20000
SOAK_THREADS ?= 8
OVERLOAD_SECONDS ?= 10
LOAD_PROGRAMS := $(BUILD)/tests/load/soak $(BUILD)/tests/load/overload

.PHONY: soak overload lock-waits

soak overload:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) check fontconfig
	@SOAK_REQUESTS=$(SOAK_REQUESTS) SOAK_THREADS=$(SOAK_THREADS) \
		OVERLOAD_SECONDS=$(OVERLOAD_SECONDS) $(MAKE) $(BUILD)/tests/load/$@.run

$(LOAD_PROGRAMS): %: %.o $(patsubst %,$(BUILD)/tests/load/%.o,features mixture origin traffic) $(BUILD)/tests/libsupport.a $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs check)

$(BUILD)/blendd-timed: $(BUILD)/server/main.o $(BUILD)/tests/load/lock_timer.o $(ARCHIVE)
	@$(LINK) -Wl,--wrap=pthread_mutex_lock -o $@ $^ $(LDLIBS)

# The soaked daemon is the last to exit, so the file has its figures.
lock-waits: SOAK_THREADS = 16
lock-waits: $(BUILD)/blendd-timed $(BUILD)/tests/load/soak
	@SOAK_REQUESTS=$(SOAK_REQUESTS) SOAK_THREADS=$(SOAK_THREADS) LOCK_WAITS_FILE=$<.txt BLENDD=$< $(BUILD)/tests/load/soak
	@cut -d' ' -f1 $<.txt | addr2line -s -e $< | cut -d: -f1 | paste - $<.txt | \
		awk '{ calls[$$1] += $$3; waits[$$1] += $$4; seconds[$$1] += $$5 } END { for (file in calls) \
			printf "%9.3f s in %7d waits, of %9d locks in %s\n", seconds[file], waits[file], calls[file], file }' | sort -rn
