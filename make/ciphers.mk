.PHONY: ciphers ciphers-record known-answers

ciphers: setup ## run every cipher in every workload on every target, into build/ciphers
	$(BIN)/sealmote bench ciphers --target all --workload all --output build/ciphers --json >/dev/null

ciphers-record: setup ## rewrite the tables in docs/experiments/ciphers.md from the last `make ciphers`
	$(BIN)/python -m tools.records.ciphers build/ciphers/results.json

known-answers: setup ## compute the ciphers' known answers that nobody has published
	$(BIN)/python -m tools.records.known_answers
