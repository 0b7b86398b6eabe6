# Runs that are too long for `make test`.
.PHONY: heap system-memory node-cost soak
TEST_TOOLS += build/profile.so

build/profile.so: benchmarks/profile.c tools/qemu_plugin.h
	@mkdir -p $(@D)
	@$(CC) -O2 -Wall -Wextra -Werror -shared -fPIC -Itools -o $@ $<

node-cost: setup build/profile.so ## count a handshake's and a reading's instructions on the emulated board
	@$(MAKE) -s -j$(JOBS) runtimes
	$(BIN)/python benchmarks/node_cost.py --profile

heap: setup ## measure the emulated board's free heap in all 48 combinations
	@$(MAKE) -s -j$(JOBS) runtimes
	$(BIN)/python benchmarks/heap.py

.PHONY: app-benchmark
app-benchmark: setup ## measure an app's memory on the emulated boards, and the delay of orders and contacts
	@$(MAKE) -s -j$(JOBS) runtimes
	$(BIN)/python benchmarks/apps.py

system-memory: setup ## measure what the emulated ESP32 leaves for Wi-Fi in all 48 combinations
	@$(MAKE) -s -j$(JOBS) runtimes
	$(BIN)/python benchmarks/system_memory.py

soak: setup ## take an emulated node through 72 hours' worth of readings; UNDER=DIR places its home
	@$(MAKE) -s -j$(JOBS) runtimes
	$(BIN)/python benchmarks/soak.py $(if $(UNDER),--under "$(UNDER)")

.PHONY: timed-benchmark
timed-benchmark: setup ## compare the timed ESP8266's key and sealing times on an idle and a loaded computer
	@$(MAKE) -s -j$(JOBS) runtimes
	$(BIN)/python benchmarks/timed.py

.PHONY: wake-benchmark
wake-benchmark: setup ## model what a battery node's wakes cost, and how long its battery lasts
	@$(MAKE) -s -j$(JOBS) runtimes
	$(BIN)/python benchmarks/wake.py
