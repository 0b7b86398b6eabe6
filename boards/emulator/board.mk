# What the emulated boards' makefiles share. Include it after MicroPython's mkenv.mk, with CFLAGS,
# UPSTREAM_C and any OBJ and LIBS of the board's own.
MICROPY_VFS_LFS2 := 1
QSTR_DEFS := $(TOP)/ports/esp8266/qstrdefsport.h
override SRC_EXTMOD_C := $(call extmod_sources,vfs_lfs)

include $(TOP)/py/py.mk
include $(TOP)/extmod/extmod.mk

CFLAGS += -I. -I../emulator -I$(TOP) -I$(BUILD) -DNDEBUG -std=gnu99 -fsingle-precision-constant \
	-mtext-section-literals -ffunction-sections -fdata-sections
LDFLAGS += -nostdlib -static -Wl,--gc-sections,-Map=$(BUILD)/firmware.map

vpath %.c ../emulator
BOARD_C := $(wildcard *.c ../emulator/*.c)
BOARD_O := $(patsubst %.c,$(BUILD)/%.o,$(notdir $(BOARD_C)))
UPSTREAM_C += shared/libc/string0.c shared/netutils/netutils.c shared/readline/readline.c \
	shared/runtime/interrupt_char.c shared/runtime/pyexec.c shared/timeutils/timeutils.c
LIBM_C := $(SRC_LIB_LIBM_C) $(SRC_LIB_LIBM_SQRT_SW_C)

SRC_QSTR += $(BOARD_C) $(UPSTREAM_C)
OBJ += $(PY_O) $(BOARD_O) $(BUILD)/start.o $(patsubst %.c,$(BUILD)/%.o,$(UPSTREAM_C) $(LIBM_C))

# MicroPython's headers and method signatures leave parameters unused.
$(BOARD_O): private CFLAGS += -Wall -Wextra -Werror -Wno-unused-parameter

all: $(BUILD)/firmware.elf

$(BUILD)/firmware.elf: $(OBJ)
	@$(CC) $(LDFLAGS) -o $@ $^ $(LIBS)

include $(TOP)/py/mkrules.mk
include $(SEALMOTE)/boards/rebuild.mk
