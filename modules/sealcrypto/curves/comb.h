// Signed digits and constant-time table reads, for both curves.
//
// A scalar's bit i stands for +2^i when set and -2^i when clear, so no digit is zero, and a digit
// with its top bit clear is the negative of its complement. A table holds the positive half.
//
// Key generation uses Hamburg's signed combs ("Fast and compact elliptic-curve cryptography",
// 2012). In column c, tooth t of comb m is bit c + spacing * (5m + t). A table has 16 entries for
// each comb, in order of digit. curvegen/tables.py computes them.
#ifndef SC_COMB_H
#define SC_COMB_H

#include <stdint.h>

#include "../common/lx106.h"

#define SC_COMB_TEETH 5
#define SC_COMB_ENTRIES (1 << (SC_COMB_TEETH - 1))

typedef struct {
    uint32_t index;    // in the positive half
    uint32_t negative; // all ones or zero
} sc_digit;

// Hides from the compiler that a mask has only two values, or it might branch on them.
static inline uint32_t sc_opaque_mask(uint32_t mask) {
    __asm__("" : "+r"(mask));
    return mask;
}

// `chosen` if the mask is all ones, and `other` if it is zero. The mask must be opaque.
static inline __attribute__((always_inline)) uint32_t sc_choose(uint32_t mask, uint32_t chosen,
                                                                uint32_t other) {
#if SC_LX106_ASSEMBLY
    __asm__("movnez %0, %1, %2" : "+r"(other) : "r"(chosen), "r"(mask));
    return other;
#else
    return other ^ ((other ^ chosen) & mask);
#endif
}

// The digit made of `count` bits of the scalar, `spacing` apart, from bit `first` up.
sc_digit sc_digit_at(const uint32_t *scalar, unsigned first, unsigned spacing, unsigned count);

// Copies `words` words from entry `index`, of `entries` that lie `stride` words apart. It reads
// them all, and only as whole words, which is all that an ESP8266's flash allows. `entries` must be
// a multiple of 8. Inlining makes the stride a constant, which the loads then hold as offsets.
static inline __attribute__((always_inline)) void sc_table_select(uint32_t *out, unsigned words,
                                                                  const uint32_t *table,
                                                                  unsigned stride, unsigned entries,
                                                                  uint32_t index) {
    for (unsigned i = 0; i < words; i++) {
        out[i] = 0;
    }
    // Eight entries a pass, because their masks fit in the registers.
    for (unsigned entry = 0; entry < entries; entry += 8, table += 8 * stride) {
#define MASK(n) sc_opaque_mask((uint32_t)((int32_t)(((entry + n) ^ index) - 1) >> 31))
        const uint32_t mask0 = MASK(0), mask1 = MASK(1), mask2 = MASK(2), mask3 = MASK(3);
        const uint32_t mask4 = MASK(4), mask5 = MASK(5), mask6 = MASK(6), mask7 = MASK(7);
#undef MASK
        const uint32_t *word = table;
        for (uint32_t *to = out; to != out + words; to++, word++) {
            uint32_t found = *to;
#if SC_LX106_ASSEMBLY
#define TAKE(n) found = sc_choose(mask##n, word[n * stride], found)
#else // one mask in all is set, so this does the same in fewer steps
#define TAKE(n) found |= word[n * stride] & mask##n
#endif
            TAKE(0), TAKE(1), TAKE(2), TAKE(3), TAKE(4), TAKE(5), TAKE(6), TAKE(7);
            *to = found;
#undef TAKE
        }
    }
}

// Copies from a constant, which may be in flash.
void sc_table_copy(uint32_t *out, const uint32_t *constant, unsigned words);

#endif
