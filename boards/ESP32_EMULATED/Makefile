# Stock MicroPython for the ESP32's core, with Linux system calls where the chip has ESP-IDF. It holds
# nothing of Sealmote's. `make runtimes` calls this.
CROSS_COMPILE := xtensa-lx106-elf-
include $(SEALMOTE)/boards/settings.mk
USER_C_MODULES :=
FROZEN_MANIFEST := $(CURDIR)/manifest.py
include $(MICROPY_TOP)/py/mkenv.mk

CFLAGS += -Os -mabi=windowed -Xassembler $(SEALMOTE)/modules/sealcrypto/loadable/windowed.s
# This linker would take the instructions that it does not know for others, and move them.
LDFLAGS += -Wl,--no-relax

include ../emulator/board.mk

# QEMU is slow to turn a register window, and littlefs makes most of the calls. Inlining them changes
# no allocation, and this board's instructions are never counted.
$(BUILD)/lib/littlefs/lfs2.o: private CFLAGS += -O2
