# MicroPython for the ESP8266's core, with Linux system calls where the chip has Espressif's SDK.
# `make runtimes` calls this.
SEALCRYPTO_BACKEND := ours
LWCRYPTO := 0
CROSS_COMPILE := xtensa-lx106-elf-
include $(SEALMOTE)/boards/settings.mk
include $(MICROPY_TOP)/py/mkenv.mk

MICROPY_VFS_LFS2 := 1
MPY_CROSS_FLAGS := -march=xtensa
QSTR_DEFS := $(TOP)/ports/esp8266/qstrdefsport.h
override SRC_EXTMOD_C := $(call extmod_sources,vfs_lfs)

include $(TOP)/py/py.mk
include $(TOP)/extmod/extmod.mk

# Code generation is that of ports/esp8266/Makefile, for the generic board.
CFLAGS += -I. -I../emulator -I$(TOP) -I$(BUILD) -I$(TOP)/ports/esp8266/boards/ESP8266_GENERIC \
	-DMICROPY_ESP8266_2M -D__ets__ -DICACHE_FLASH -DNDEBUG \
	-std=gnu99 -Os -fno-inline-functions -fsingle-precision-constant \
	-mlongcalls -mtext-section-literals -mforce-l32 -ffunction-sections -fdata-sections
# Sorting puts nlr_push within a short jump of nlr_push_tail.
LDFLAGS += -nostdlib -static -Wl,--gc-sections,--sort-section=name,-Map=$(BUILD)/firmware.map

vpath %.c ../emulator
BOARD_C := $(notdir $(wildcard *.c ../emulator/*.c))
BOARD_O := $(BOARD_C:%.c=$(BUILD)/%.o)
UPSTREAM_C := ports/esp8266/help.c ports/esp8266/lexerstr32.c shared/libc/string0.c \
	shared/netutils/netutils.c shared/readline/readline.c shared/runtime/interrupt_char.c \
	shared/runtime/pyexec.c shared/timeutils/timeutils.c
LIBM_C := $(SRC_LIB_LIBM_C) $(SRC_LIB_LIBM_SQRT_SW_C)

SRC_QSTR += $(wildcard *.c ../emulator/*.c) $(UPSTREAM_C)
OBJ := $(PY_O) $(BOARD_O) $(BUILD)/start.o $(BUILD)/ports/esp8266/gchelper.o \
	$(patsubst %.c,$(BUILD)/%.o,$(UPSTREAM_C) $(LIBM_C))

# MicroPython's headers and method signatures leave parameters unused.
$(BOARD_O): private CFLAGS += -Wall -Wextra -Werror -Wno-unused-parameter

all: $(BUILD)/firmware.elf

$(BUILD)/firmware.elf: $(OBJ)
	@$(CC) $(LDFLAGS) -o $@ $^ -lgcc

include $(TOP)/py/mkrules.mk
include $(SEALMOTE)/boards/rebuild.mk
