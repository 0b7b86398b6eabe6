// Taking IEEE 754 floats apart, and rounding to the nearest even one.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SIGN 0x80000000u
#define INFINITE 0x7F800000u
#define NOT_A_NUMBER 0x7FC00000u
#define HIDDEN_BIT 0x00800000u
#define DOUBLE_HIDDEN_BIT (1ull << 52)

// A finite float is mantissa * 2^(exponent - BIAS). Likewise a double.
enum { BIAS = 127 + 23, DOUBLE_BIAS = 1023 + 52 };

static inline uint32_t magnitude(uint32_t x) {
    return x & ~SIGN;
}

static inline int exponent(uint32_t x) {
    return magnitude(x) < HIDDEN_BIT ? 1 : magnitude(x) >> 23;
}

static inline uint32_t mantissa(uint32_t x) {
    return (x & (HIDDEN_BIT - 1)) | (magnitude(x) < HIDDEN_BIT ? 0 : HIDDEN_BIT);
}

// The lowest bit records whether anything was shifted out.
static inline uint64_t shift_right_sticky(uint64_t value, int count) {
    return count > 63 ? value != 0 : value >> count | (value >> count << count != value);
}

// The float nearest to value * 2^power.
static inline uint32_t nearest(uint32_t sign, uint64_t value, int power) {
    if (value == 0) {
        return sign;
    }
    int biased = power + BIAS + (64 - __builtin_clzll(value)) - 24;
    if (biased > 254) {
        return sign | INFINITE;
    }
    biased = biased < 1 ? 1 : biased;
    int excess = biased - BIAS - power - 2; // two more bits are kept, for rounding
    uint32_t kept = excess > 0 ? shift_right_sticky(value, excess) : value << -excess;
    kept = (kept + 1 + (kept >> 2 & 1)) >> 2;
    // The hidden bit adds one to the exponent, as does a carry out of the rounding.
    return sign | (((uint32_t)(biased - 1) << 23) + kept);
}
