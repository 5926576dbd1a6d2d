# make bench        the blend core beside pixman, then whole requests beside sharp, Skia and Takumi
#   PICTURES=folder     use these pictures instead of generated ones
#   BENCH='...'         flags for tests/bench/bench.py, such as 'blur --sizes large --milliseconds'
# make bench-core, make bench-requests        either of those alone
# make bench-delivery        a repeated GET beside nginx, with which make bench ends
# make bench-estimates       the planner's estimates beside measured times; BENCH='stroke AVIF' chooses rows

BENCH_PACKAGES := libpixman-1-dev python3-pil python3-numpy libjemalloc2 colord-data libgs-common libavif-bin \
	libjxl-tools libheif-examples $(if $(shell command -v npm),,nodejs npm)
BENCH_PEERS := build/peers

.PHONY: bench bench-core bench-requests bench-delivery bench-estimates bench-packages

bench:
	@$(MAKE) bench-core
	@$(MAKE) bench-requests
	@$(MAKE) bench-delivery

bench-packages:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) $(BENCH_PACKAGES)

bench-core: bench-packages
	@$(MAKE) $(BUILD)/tests/bench/core
	@$(BUILD)/tests/bench/core

bench-requests: bench-packages
	@$(MAKE) all $(BENCH_PEERS)/node_modules
	@BLENDD=$(BUILD)/blendd NODE_PATH=$(abspath $(BENCH_PEERS))/node_modules \
		/usr/bin/python3 -B tests/bench/bench.py $(if $(PICTURES),--pictures '$(PICTURES)') $(BENCH)

bench-delivery:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) python3 nginx wrk
	@$(MAKE) all
	@BLENDD=$(BUILD)/blendd /usr/bin/python3 -B tests/bench/delivery.py

bench-estimates:
	@config/install-packages $(BUILD_PACKAGES) $(FONT_PACKAGES) python3-pil python3-numpy libavif-bin libjxl-tools \
		libheif-examples libgs-common
	@$(MAKE) all $(BUILD)/tests/bench/estimates
	@HELPER_PROGRAM=$(BUILD)/blendd-helper /usr/bin/python3 -B tests/bench/estimates.py $(BUILD)/tests/bench/estimates \
		$(BENCH) $(if $(PICTURES),--pictures '$(PICTURES)')

$(BUILD)/tests/bench/estimates: %: %.o $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS)

$(BENCH_PEERS)/node_modules:
	npm install --silent --prefix $(BENCH_PEERS) sharp @napi-rs/canvas @takumi-rs/core

$(BUILD)/tests/bench/core.o $(BUILD)/tests/bench/core.tidy: CPPFLAGS += \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags pixman-1))

$(BUILD)/tests/bench/core: $(BUILD)/tests/bench/core.o $(ARCHIVE)
	@$(LINK) -o $@ $^ $(LDLIBS) $(shell pkg-config --libs pixman-1)
