# `make demo` and `make test` set up all that they need. `make help` lists the rest.
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

JOBS ?= $(shell nproc 2>/dev/null || echo 2)
# Twice the cores, since many tests mostly wait for a node, a broker or a meter.
TEST_WORKERS ?= $(shell echo $$((2 * $(JOBS))))
BIN := .venv/bin
TEST_TOOLS :=

include $(sort $(wildcard make/*.mk))

# Debian has all that we build with, so there a failed build is a fault. Elsewhere, `demo` and `test`
# go on without what can't be built. COMPLETE=1, as in CI, allows neither that nor a skipped test.
may_leave_out = $(if $(COMPLETE)$(shell tools/debian-archives),,yes)
build = $(if $(may_leave_out),MAKEFLAGS=-j$(JOBS) tools/build-what-can,$(MAKE) -s -j$(JOBS))
completeness = $(if $(COMPLETE),--no-skips,$(if $(may_leave_out),--leave-out))

.PHONY: help demo test test-slow test-tools lint format clean

help:
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile make/*.mk | expand -t 16

demo: setup ## run a whole home on loopback, with emulated ESP8266 and ESP32 nodes
	@$(build) $(NODE_RUNTIMES)
	@$(BIN)/sealmote demo

# Tests start Python hundreds of times, and under PYTHONDONTWRITEBYTECODE each start would compile.
test: setup ## build everything and run the tests
test-slow: setup ## run the tests that are too long for that
test test-slow:
	@$(build) $(TEST_TOOLS)
	@$(BIN)/python -m compileall -q host firmware
	$(BIN)/pytest -q -n $(TEST_WORKERS) --dist worksteal \
		-m "$(if $(filter test,$@),not )slow" $(completeness)

test-tools: $(TEST_TOOLS)

C_FILES = $(shell git ls-files '*.c' '*.h')

lint: setup ## run ruff, mypy, import-linter, clang-format and actionlint; every build treats C warnings as errors
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	@$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	@actionlint=$$(tools/conda-program actionlint) && "$$actionlint"

format: setup ## format the Python and the C
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(C_FILES)

clean: ## remove what was built
	rm -rf build dist
