# The programs that tests/constant_time watches, and the QEMU plugin that watches them.
.PHONY: constant-time constant-time-probes

TEST_TOOLS += constant-time-probes

constant-time-probes:
	@$(MAKE) -f tests/constant_time/Makefile

constant-time: setup ## check sealcrypto's timing and its watchdog hook
	@$(MAKE) -s -j$(JOBS) constant-time-probes mpy-test-tools runtimes
	$(BIN)/pytest -q -n $(JOBS) tests/constant_time
