.PHONY: campus output-benchmark

campus: setup ## run four homes on a NATS cluster and one PostgreSQL, and kill each part
	$(BIN)/python benchmarks/campus.py

output-benchmark: setup ## measure how fast outputs catch up, and what they cost the observer
	$(BIN)/python benchmarks/outputs.py
