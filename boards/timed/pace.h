// Makes the emulated board's clock and pace follow its modelled cycles.
#pragma once

#include <stdint.h>

void pace_begin(uint64_t plugin, unsigned mhz);
// What is added to an address of the board's, to give one of this process.
void pace_locate_memory(uintptr_t offset);
