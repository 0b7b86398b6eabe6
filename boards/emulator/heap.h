// What each board supplies for its heap.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Gives the collector an empty heap, and takes back the memory of all native code.
void heap_reset(bool radio_off);
// Raises MemoryError if the chip would have no room for that much more native code.
void heap_take_for_code(size_t bytes);
// Marks all that the registers, and the stack up to `top`, point to.
void heap_mark_from_stack(uint32_t *top);
