// Arithmetic modulo 2^255 - 19, in constant time. An output may be the same element as an input.
//
// An element is tight or loose, and a tight one will do wherever a loose one is wanted. Only sums
// and differences are loose. curvegen/*kernels.py have the limb bounds behind the two words.
#ifndef SC_FIELD25519_H
#define SC_FIELD25519_H

#include "sc_base.h"

#define SC_F25519_WORDS 8 // of a number outside the field code, least significant first

// Curve code may copy and swap `storage`, but gives it no meaning.
typedef union {
#if SC_WIDE_MULTIPLY
    int32_t limb[10];
#else
    int16_t limb[20];
#endif
    uint32_t storage[10];
} sc_f25519;

// Ignores bit 255. The number need not be below the prime.
void sc_f25519_from_words(sc_f25519 *out, const uint32_t words[SC_F25519_WORDS]);

// Gives the least residue of a loose element.
void sc_f25519_to_words(uint32_t words[SC_F25519_WORDS], const sc_f25519 *a);

// Tight in, loose out.
void sc_f25519_add(sc_f25519 *out, const sc_f25519 *a, const sc_f25519 *b);
void sc_f25519_subtract(sc_f25519 *out, const sc_f25519 *a, const sc_f25519 *b);

// Loose in, tight out.
void sc_f25519_multiply(sc_f25519 *out, const sc_f25519 *a, const sc_f25519 *b);
void sc_f25519_square(sc_f25519 *out, const sc_f25519 *a);

// a + k * b, for |k| <= 121665. Loose in, tight out.
void sc_f25519_add_scaled(sc_f25519 *out, const sc_f25519 *a, int32_t k, const sc_f25519 *b);

#endif
