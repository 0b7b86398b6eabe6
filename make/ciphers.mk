.PHONY: ciphers ciphers-record

ciphers: setup ## run every cipher in every workload on every target, into build/ciphers
	$(BIN)/sealmote bench ciphers --target all --workload all --output build/ciphers --json >/dev/null

ciphers-record: setup ## rewrite the tables in docs/experiments/ciphers.md from the last `make ciphers`
	$(BIN)/python -m sealmote.lab.bench.ciphers.record build/ciphers/results.json
