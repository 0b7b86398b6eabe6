// The board's heap, its stack, and room for native code.
#pragma once

#include <stdbool.h>

// Moves to the board's stack and calls `board`, which must not return.
__attribute__((noreturn)) void memory_run(void (*board)(void));
// Empties the heap and the native code. Call it before mp_init.
void memory_reset(bool radio_off);
