.PHONY: load beside-release

load: setup ## load an observer until it saturates, and profile it; UNDER=DIR chooses the disk
	@mkdir -p build
	$(BIN)/python benchmarks/load.py --under "$(or $(UNDER),build)"

beside-release: setup ## measure the observer's CPU and writes beside the first release's
	@mkdir -p build
	$(BIN)/python -m benchmarks.beside_release --under "$(or $(UNDER),build)"
