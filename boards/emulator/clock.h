// Tick counters and the time of day, from the host's clocks.
#pragma once

#include <stdint.h>

// Both tick counters read zero `wrap_in_ms` from now.
void clock_start(uint32_t wrap_in_ms);
