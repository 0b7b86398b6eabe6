// Wiping of what a key agreement's callees leave on the stack.
#ifndef SC_SCRUB_H
#define SC_SCRUB_H

#include "sc_base.h"

// Defines `static void name(void)`, which zeroes `bytes` of stack below its caller's frame. Spilled
// registers and the temporaries of the field code are there, and C has no other way to reach them.
// Frames vary with the compiler, so tests/sealcrypto/test_stack.py checks that `bytes` is enough.
#define SC_DEFINE_STACK_SCRUB(name, bytes)                                                         \
    static __attribute__((noinline)) void name(void) {                                             \
        uint32_t below[(bytes) / 4];                                                               \
        sc_wipe(below, sizeof below);                                                              \
    }

#endif
