// What every primitive shares: status codes, wiping and the watchdog hook.
#ifndef SC_BASE_H
#define SC_BASE_H

#include <stddef.h>
#include <stdint.h>

// Another level gives other branches and larger frames, which neither the constant-time checks nor
// the stack scrubs allow for. Only tests and benchmarks define SC_ANY_OPTIMISATION. This is no
// #error, since MicroPython's qstr pass preprocesses these files with the port's own flags.
#if !defined(__OPTIMIZE_SIZE__) && !defined(SC_ANY_OPTIMISATION)
_Static_assert(0, "compile sealcrypto with -Os: only that level is checked for constant time");
#endif

// 1 if the core gives all 64 bits of a 32 x 32-bit product, in constant time. The ESP8266's lx106,
// the only Xtensa here with the call0 ABI, gives the low half alone. Override it with -D.
#ifndef SC_WIDE_MULTIPLY
#if defined(__XTENSA__) && !defined(__XTENSA_WINDOWED_ABI__)
#define SC_WIDE_MULTIPLY 0
#else
#define SC_WIDE_MULTIPLY 1
#endif
#endif

typedef enum {
    SC_OK = 0,
    SC_BAD_LENGTH,
    SC_BAD_TAG,
    SC_BAD_POINT,
    SC_BAD_SCALAR,
    SC_BACKEND_FAILED, // mbedTLS only: out of heap, or a hardware fault
    SC_BAD_KEY,
} sc_status;

// Zeroes `length` bytes, in a way that the compiler cannot drop.
void sc_wipe(void *secret, size_t length);

// Supplied by whoever links the primitives. Long operations call it at points that do not depend
// on secrets. It must return normally, or secrets would stay on the stack.
void sc_watchdog_hook(void);

#endif
