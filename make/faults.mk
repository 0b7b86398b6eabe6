.PHONY: faults
SEEDS ?= 30

faults: setup ## run `demo faults` for many seeds; SEEDS=N says how many
	@$(MAKE) -s -j$(JOBS) node-runtimes
	$(BIN)/python benchmarks/faults.py --seeds $(SEEDS)
