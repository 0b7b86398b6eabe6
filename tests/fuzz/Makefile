# Run from the top of the checkout, by `make fuzz`.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

OUT := build/fuzz
SEALCRYPTO_DIR := modules/sealcrypto
SEALCRYPTO_GENERATED := $(OUT)/generated
LWCRYPTO_DIR := modules/lwcrypto
include $(SEALCRYPTO_DIR)/sources.mk $(LWCRYPTO_DIR)/sources.mk

CLANG := clang -std=gnu99 -O1 -g1 -Wall -Wextra -Werror -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all -DSC_ANY_OPTIMISATION
SOURCES := tests/fuzz/primitives.c $(SEALCRYPTO_SOURCES) $(LWCRYPTO_SOURCES) \
	$(LWCRYPTO_CATALOGUE_SOURCES)

$(OUT)/objects/%.o: %.c tests/fuzz/Makefile $(SEALCRYPTO_CURVE_STAMP)
	@mkdir -p $(@D)
	$(CLANG) $(SEALCRYPTO_CFLAGS) $(LWCRYPTO_CFLAGS) -MMD -MP -c $< -o $@

$(OUT)/primitives: $(SOURCES:%.c=$(OUT)/objects/%.o)
	$(CLANG) $^ -o $@

-include $(SOURCES:%.c=$(OUT)/objects/%.d)

PYTHON_TARGETS := $(shell cd tests && ../$(BIN)/python -m fuzz 2>/dev/null)
LIMITS = -max_total_time=$(SECONDS_EACH) -max_len=1200 -timeout=20 \
	-artifact_prefix=$(abspath $(OUT))/failed-$@-

.PHONY: all the_c $(PYTHON_TARGETS)
all: $(or $(TARGET),the_c $(PYTHON_TARGETS))
	@test -n "$(PYTHON_TARGETS)" || { echo "python -m fuzz lists no target; run it in tests/"; false; }

# Takes the command. Its scratch files are in memory, where a commit costs nothing.
fuzz = mkdir -p $(OUT)/corpus/$@; scratch=$$(mktemp -d -p /dev/shm); trap 'rm -rf $$scratch' EXIT; \
	(export TMPDIR=$$scratch; $(1) $(abspath $(OUT))/corpus/$@ $(LIMITS)) >$(OUT)/$@.log 2>&1 \
	&& echo "$@: $$(tail -n 1 $(OUT)/$@.log)" || { tail -n 30 $(OUT)/$@.log; false; }

the_c: $(OUT)/primitives
	@$(call fuzz,$<)

$(PYTHON_TARGETS):
	@$(call fuzz,cd tests && ../$(BIN)/python -m fuzz $@)
