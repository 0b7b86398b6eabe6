# MicroPython's generic board for 2 MB of flash or more, with our module and the node.
USER_C_MODULES := $(abspath $(BOARD_DIR)/../../modules)
FROZEN_MANIFEST := $(abspath $(BOARD_DIR)/manifest.py)
CFLAGS += -DMP_CONFIGFILE='"tuned_port.h"'
include $(BOARD_DIR)/interpreter.mk

# Up to 1.28 the port does not name the chip to esptool, and esptool 5 does not guess it.
export ESPTOOL_CHIP := esp8266

include boards/ESP8266_GENERIC/mpconfigboard.mk
include boards/ESP8266_GENERIC/mpconfigvariant.mk
