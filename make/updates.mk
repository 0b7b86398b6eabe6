.PHONY: update-benchmark power-cuts

update-benchmark: setup ## send the emulated ESP8266 a 64 KB update, and give its frames, time and heap
	@$(MAKE) -s -j$(JOBS) node-runtimes
	$(BIN)/python benchmarks/update.py

power-cuts: setup ## cut both emulated boards' power at the flash writes of updates; takes most of an hour
	@$(MAKE) -s -j$(JOBS) node-runtimes
	cd tests && ../$(BIN)/python -m updates.power_cuts
