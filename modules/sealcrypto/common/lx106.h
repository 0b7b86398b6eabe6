// Hand-written kernels for the ESP8266's core. Each has a C twin, which every other core uses. The
// ESP32 has all of that core's instructions, and takes the kernels when SC_WIDE_MULTIPLY is 0.
#ifndef SC_LX106_H
#define SC_LX106_H

#include "sc_base.h"

#if defined(__XTENSA_EL__) && !defined(SC_PORTABLE) &&                                             \
    (defined(__XTENSA_CALL0_ABI__) || !SC_WIDE_MULTIPLY)
#define SC_LX106_ASSEMBLY 1
#else
#define SC_LX106_ASSEMBLY 0
#endif

// clang-format off

// A kernel's first and last instructions, for a frame of `bytes`, a multiple of 16. `move_down` and
// `move_up` are what changes a1 by that much. The ESP32 keeps spilled register windows in the 32
// bytes above a frame.
#ifdef __XTENSA_WINDOWED_ABI__
#define SC_LX106_ENTER(bytes, move_down) "entry sp, " #bytes " + 32\n"
#define SC_LX106_LEAVE(move_up) "retw.n\n"
#else
#define SC_LX106_ENTER(bytes, move_down) move_down
#define SC_LX106_LEAVE(move_up) move_up "ret\n"
#endif

// Defines a function. Its arguments arrive in a2 onwards, and `body` may use every register but a1.
// The 32 bytes from a1 upwards are the body's, which must leave no secret in them.
#define SC_LX106_FUNCTION(name, body) __asm__(               \
    ".pushsection .text." #name ", \"ax\", @progbits\n"      \
    ".global " #name "\n"                                    \
    ".type " #name ", @function\n"                           \
    ".align 4\n"                                             \
    #name ":\n"                                              \
    SC_LX106_ENTER(64, "addi a1, a1, -64\n")                 \
    SC_LX106_EACH_SAVED("s32i")                              \
    body                                                     \
    SC_LX106_EACH_SAVED("l32i")                              \
    SC_LX106_LEAVE("addi a1, a1, 64\n")                      \
    ".size " #name ", . - " #name "\n"                       \
    ".popsection\n")

#define SC_LX106_EACH_SAVED(move) \
    move " a0, a1, 32\n"          \
    move " a12, a1, 36\n"         \
    move " a13, a1, 40\n"         \
    move " a14, a1, 44\n"         \
    move " a15, a1, 48\n"

// clang-format on

#endif
