.PHONY: simulate
READINGS ?= 10000000
SEED ?= 0

simulate: setup ## run node and observer through seeded faults, with no sockets; READINGS=N says how long
	cd tests && ../$(BIN)/python -m simulation --readings $(READINGS) --seed $(SEED)
