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

.PHONY: help demo test test-tools lint format clean

help:
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile make/*.mk | expand -t 16

demo: setup ## run a whole home on loopback, with emulated ESP8266 and ESP32 nodes
	@$(MAKE) -s -j$(JOBS) runtimes
	@$(BIN)/sealmote demo

test: setup ## build everything and run the tests
	@$(MAKE) -s -j$(JOBS) test-tools
	$(BIN)/pytest -q -n $(TEST_WORKERS) --dist worksteal

test-tools: $(TEST_TOOLS)

C_FILES = $(shell git ls-files '*.c' '*.h')

lint: setup ## run ruff, mypy, clang-format and actionlint; every build treats C warnings as errors
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	@$(BIN)/clang-format --dry-run --Werror $(C_FILES)
	@actionlint=$$(tools/conda-program actionlint) && "$$actionlint"

format: setup ## format the Python and the C
	$(BIN)/ruff format .
	@$(BIN)/clang-format -i $(C_FILES)

clean: ## remove what was built
	rm -rf build dist
