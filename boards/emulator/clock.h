// Tick counters and the time of day, from the host's clocks.
#pragma once

#include <stdint.h>

#include "py/obj.h"

// Both tick counters read zero `wrap_in_ms` from now.
void clock_start(uint32_t wrap_in_ms);

// emulator.modelled_clock(mhz) sets the clock, unless that is 0. It gives the clock and whether the
// host has lagged, or None on a board that runs at the host's speed.
MP_DECLARE_CONST_FUN_OBJ_1(modelled_clock_obj);
