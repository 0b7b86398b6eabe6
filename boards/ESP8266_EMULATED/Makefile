# MicroPython for the ESP8266's core, with Linux system calls where the chip has Espressif's SDK.
# `make runtimes` calls this.
SEALCRYPTO_BACKEND := ours
LWCRYPTO := 0
CROSS_COMPILE := xtensa-lx106-elf-
include $(SEALMOTE)/boards/settings.mk
include $(MICROPY_TOP)/py/mkenv.mk

MPY_CROSS_FLAGS := -march=xtensa
# Code generation is that of ports/esp8266/Makefile, for the generic board.
CFLAGS += -I$(TOP)/ports/esp8266/boards/ESP8266_GENERIC -DMICROPY_ESP8266_2M -D__ets__ \
	-DICACHE_FLASH -Os -fno-inline-functions -mlongcalls -mforce-l32
include ../ESP8266/interpreter.mk
# Sorting puts nlr_push within a short jump of nlr_push_tail.
LDFLAGS += -Wl,--sort-section=name
LIBS := -lgcc
UPSTREAM_C := ports/esp8266/help.c ports/esp8266/lexerstr32.c
OBJ := $(BUILD)/ports/esp8266/gchelper.o

include ../emulator/board.mk
