// The port's configuration, with what it leaves off. The code that changes is in py/, in files that
// the port's linker script puts in flash, so instruction RAM is not touched.
#pragma once

#include "ports/esp8266/mpconfigport.h"

#undef MICROPY_OPT_LOAD_ATTR_FAST_PATH
#define MICROPY_OPT_LOAD_ATTR_FAST_PATH (1)
#define MICROPY_OPT_COMPUTED_GOTO (1)

// A Python call would otherwise take 300 bytes of stack, and ML-KEM would not fit under a node's.
#define MICROPY_STACKLESS (1)

void keep_spare_frame(void *frame); // in spare_frames.h
#undef MICROPY_VM_HOOK_RETURN
#define MICROPY_VM_HOOK_RETURN                                                                     \
    MICROPY_VM_HOOK_POLL                                                                           \
    if (code_state->prev) {                                                                        \
        keep_spare_frame(code_state);                                                              \
    }
