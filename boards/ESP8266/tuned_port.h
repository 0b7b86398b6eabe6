// The port's configuration, with three short cuts that it leaves off. They take much of the
// interpreter's work away, for 128 bytes of RAM. Their code is in py/map.c and py/vm.c, which
// the port's linker script puts in flash, so instruction RAM is not touched.
#pragma once

#include "ports/esp8266/mpconfigport.h"

#undef MICROPY_OPT_LOAD_ATTR_FAST_PATH
#define MICROPY_OPT_LOAD_ATTR_FAST_PATH (1)
#undef MICROPY_OPT_MAP_LOOKUP_CACHE
#define MICROPY_OPT_MAP_LOOKUP_CACHE (1)
#define MICROPY_OPT_COMPUTED_GOTO (1)
