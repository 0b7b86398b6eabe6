.PHONY: bench-record

bench-record: setup ## measure the primitives, and rewrite CI's record and docs/figures.md
	$(BIN)/python -m tools.records.primitives
