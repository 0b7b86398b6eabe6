// What the emulated ESP8266 takes from Debian's libgcc, which is for the call0 ABI and so cannot be
// linked here. As in rom_float.c, floats are declared on their bits.
#include <stdint.h>

#include "soft_float.h"

int32_t __divsi3(int32_t a, int32_t b);

int32_t __modsi3(int32_t a, int32_t b) {
    return a - __divsi3(a, b) * b;
}

// A shift by a constant needs no routine, so these go a bit at a time.
uint64_t __ashldi3(uint64_t value, int count) {
    while (count--) {
        value <<= 1;
    }
    return value;
}

uint64_t __lshrdi3(uint64_t value, int count) {
    while (count--) {
        value >>= 1;
    }
    return value;
}

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder) {
    uint64_t rest = 0;
    for (int i = 0; i < 64; i++) {
        rest = rest << 1 | dividend >> 63;
        dividend <<= 1;
        if (rest >= divisor) {
            rest -= divisor;
            dividend |= 1;
        }
    }
    *remainder = rest;
    return dividend;
}

int __popcountsi2(uint32_t value) {
    int count = 0;
    for (; value; value >>= 1) {
        count += value & 1;
    }
    return count;
}

uint32_t __bswapsi2(uint32_t value) {
    uint32_t swapped = 0;
    for (volatile int i = 0; i < 4; i++, value >>= 8) { // or GCC would call this very routine
        swapped = swapped << 8 | (value & 0xFF);
    }
    return swapped;
}

uint32_t __divsf3(uint32_t a, uint32_t b) {
    uint32_t sign = (a ^ b) & SIGN;
    if (magnitude(a) > INFINITE || magnitude(b) > INFINITE ||
        (magnitude(a) == magnitude(b) && (!magnitude(a) || magnitude(a) == INFINITE))) {
        return NOT_A_NUMBER;
    }
    if (magnitude(a) == INFINITE || !magnitude(b)) {
        return sign | INFINITE;
    }
    if (magnitude(b) == INFINITE || !magnitude(a)) {
        return sign;
    }
    int shift = __builtin_clz(mantissa(a)) + 31; // leaves the quotient at least 38 bits
    uint64_t rest, quotient = __udivmoddi4((uint64_t)mantissa(a) << shift, mantissa(b), &rest);
    return nearest(sign, quotient | (rest != 0), exponent(a) - exponent(b) - shift);
}

uint32_t __fixunssfsi(uint32_t x);

int32_t __fixsfsi(uint32_t x) {
    uint32_t whole = __fixunssfsi(magnitude(x));
    if (whole > INT32_MAX) {
        return x & SIGN ? INT32_MIN : INT32_MAX;
    }
    return x & SIGN ? -(int32_t)whole : (int32_t)whole;
}

int __unordsf2(uint32_t a, uint32_t b) {
    return magnitude(a) > INFINITE || magnitude(b) > INFINITE;
}

// The sign of a - b. For a NaN it is `unordered`, which makes the caller's comparison false.
static int compare(uint32_t a, uint32_t b, int unordered) {
    int32_t first = a & SIGN ? -magnitude(a) : a, second = b & SIGN ? -magnitude(b) : b;
    return __unordsf2(a, b) ? unordered : (first > second) - (first < second);
}

#define COMPARISON(name, unordered)                                                                \
    int name(uint32_t a, uint32_t b) {                                                             \
        return compare(a, b, unordered);                                                           \
    }
COMPARISON(__eqsf2, 1)
COMPARISON(__nesf2, 1)
COMPARISON(__ltsf2, 1)
COMPARISON(__lesf2, 1)
COMPARISON(__gtsf2, -1)
COMPARISON(__gesf2, -1)
