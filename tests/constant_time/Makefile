# Run from the top of the checkout, by `make constant-time-probes`.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

HERE := tests/constant_time
HARNESS := tests/sealcrypto/harness
OUT := build/constant-time
SEALCRYPTO_DIR := modules/sealcrypto
SEALCRYPTO_GENERATED := $(OUT)/generated
override SEALCRYPTO_BACKEND := ours
override SEALCRYPTO_MBEDTLS :=
include $(SEALCRYPTO_DIR)/sources.mk

WARNINGS := -std=gnu99 -Wall -Wextra -Werror
# MicroPython's ports build at -Os. Valgrind 3.19 cannot read all of DWARF 5.
FLAGS := $(WARNINGS) -pipe -Os -g1 -gdwarf-4 -ffunction-sections -fdata-sections $(SEALCRYPTO_CFLAGS) \
	-I$(HARNESS)
SOURCES := $(HERE)/probe.c $(HARNESS)/protocol.c $(SEALCRYPTO_SOURCES)

# Each target has a compiler, sources of its own and link flags.
TARGETS := lx106 rv32imc host-narrow host-wide

# As in boards/ESP8266_EMULATED/Makefile.
lx106 := xtensa-lx106-elf-gcc -mlongcalls -mtext-section-literals -mforce-l32 \
	-fno-inline-functions -fsingle-precision-constant -D__ets__ -DICACHE_FLASH -DNDEBUG
lx106_sources := $(HERE)/watch_qemu.c $(HARNESS)/platform_bare.c
lx106_link := -static -nostdlib -L/usr/lib/xtensa-lx106-elf/lib -lc

rv32imc := riscv64-unknown-elf-gcc --specs=picolibc.specs -march=rv32imc -mabi=ilp32
rv32imc_sources := $(HERE)/watch_qemu.c $(HARNESS)/platform_bare.c
rv32imc_link := -static -nostartfiles -T$(HARNESS)/rv32.ld

host-narrow := $(CC) -DSC_WIDE_MULTIPLY=0
host-wide := $(CC) -DSC_WIDE_MULTIPLY=1
host-narrow_sources := $(HERE)/watch_valgrind.c $(HARNESS)/platform_host.c
host-wide_sources := $(host-narrow_sources)
host-narrow_link := -Wl,--wrap=sc_equal,--wrap=sc_now_public
host-wide_link := $(host-narrow_link)

define target
$(OUT)/objects/$(1)/%.o: % $(HERE)/Makefile $(SEALCRYPTO_CURVE_STAMP)
	@mkdir -p $$(@D)
	$($(1)) $(FLAGS) -MMD -MP -c $$< -o $$@

$(OUT)/$(1): $(patsubst %,$(OUT)/objects/$(1)/%.o,$(SOURCES) $($(1)_sources))
	$($(1)) $$^ $($(1)_link) -o $$@
endef
$(foreach name,$(TARGETS),$(eval $(call target,$(name))))

$(OUT)/trace.so: $(HERE)/trace_plugin.c tools/qemu_plugin.h
	@mkdir -p $(@D)
	$(CC) $(WARNINGS) -O2 -shared -fPIC -Itools $< -o $@

.PHONY: all
all: $(addprefix $(OUT)/,$(TARGETS) trace.so)

-include $(shell find $(OUT)/objects -name '*.d' 2>/dev/null)
