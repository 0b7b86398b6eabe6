# What the unix port and the emulated board share. Include it before MicroPython's makefiles.
USER_C_MODULES := $(SEALMOTE)/modules
FROZEN_MANIFEST := $(SEALMOTE)/boards/manifest.py
MICROPY_MANIFEST_UMQTT_DIR := $(UMQTT_DIR)
# The manifest takes nothing from micropython-lib by name. The build only looks for a README here.
override MPY_LIB_DIR := $(MICROPY_TOP)/lib
# Compressing error messages saves flash, and slows the compiler.
override MICROPY_ROM_TEXT_COMPRESSION := 0

# Most of extmod is drivers that would compile to nothing, slowly.
EXTMOD_IN_USE := modasyncio modbinascii moddeflate modhashlib modheapq modjson modos modplatform \
	modrandom modre modselect modtime moductypes modvfs vfs vfs_blockdev vfs_reader
extmod_sources = $(patsubst %,extmod/%.c,$(EXTMOD_IN_USE) $(1)) shared/libc/printf.c

# A module may build under extmod/, which the ESP8266's linker script sends to flash.
USERMOD_O = $(filter $(foreach name,$(notdir $(wildcard $(USER_C_MODULES)/*)), \
	$(BUILD)/$(name)/% $(BUILD)/extmod/$(name)/%),$(PY_O))
QSTR_GLOBAL_DEPENDENCIES += $(BUILD)/qstr-sources.list
