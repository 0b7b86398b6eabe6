.PHONY: fuzz
SECONDS_EACH ?= 60

# Atheris is not in the lock, since it has wheels for few systems and nothing else needs it.
fuzz: setup ## fuzz our parsers, and the C under sanitizers; SECONDS_EACH=N, TARGET=NAME
	@$(BIN)/uv pip install -q --python $(BIN)/python atheris==3.0.0
	@$(MAKE) -s -j$(JOBS) node-runtimes
	@$(MAKE) -s -k -j$(JOBS) -f tests/fuzz/Makefile BIN=$(BIN) SECONDS_EACH=$(SECONDS_EACH) TARGET=$(TARGET)
