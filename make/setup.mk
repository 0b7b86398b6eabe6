# System packages, and a virtual environment with the locked Python packages.
PYTHON ?= python3

.PHONY: setup packages lock

# The groups of tools/packages.txt that a goal needs, beside `python`. They are installed together,
# before anything is built, since two runs of apt can't overlap.
needs.setup := all
needs.test := all
needs.test-tools := all
needs.demo := broker compiler xtensa
needs.faults := $(needs.demo)
needs.node-runtimes := compiler xtensa
needs.runtimes := compiler xtensa mbedtls
needs.mpy := compiler $(if $(filter xtensawin,$(ARCH)),xtensa) $(if $(filter rv32imc,$(ARCH)),riscv)
needs.prebuilt := compiler xtensa riscv
needs.lwcrypto-test := $(needs.runtimes) tests
needs.conformance := $(needs.runtimes) riscv
needs.constant-time := $(needs.conformance) valgrind
needs.bench-record := $(needs.conformance) bench
needs.ciphers := compiler xtensa riscv bench
needs.campus := postgres campus
needs.output-benchmark := postgres broker
needs.update-benchmark := $(needs.demo)
needs.power-cuts := $(needs.node-runtimes)
needs.test-slow := all
needs.fuzz := $(needs.node-runtimes) fuzzer
needs.dashboard-picture := $(needs.demo) browser
$(foreach goal,app-benchmark heap node-cost soak system-memory,$(eval needs.$(goal) := broker $(needs.runtimes)))
$(foreach goal,flood home-assistant-check load beside-release,$(eval needs.$(goal) := broker))

setup: .venv/installed ## install the system and Python packages of every target

packages:
	@tools/install-packages python $(foreach goal,$(MAKECMDGOALS),$(needs.$(goal)))

.venv/installed: requirements.lock pyproject.toml | packages
	@echo "Installing Python packages into .venv"
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(BIN)/pip install -q --disable-pip-version-check "$$(grep -o '^uv==[0-9.]*' $<)"
	@$(BIN)/uv pip install -q --python $(BIN)/python --require-hashes --compile-bytecode -r $<
	@$(BIN)/uv pip install -q --python $(BIN)/python --no-deps -e .
	@touch $@

lock: ## bring requirements.lock in line with pyproject.toml
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --group dev --universal \
		--python-version 3.11 --generate-hashes --no-annotate --no-header -o requirements.lock
