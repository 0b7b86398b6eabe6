// Both fields in 32-bit limbs, for cores with a wide multiply.
#include "sc_base.h"

#if SC_WIDE_MULTIPLY

#include "field25519.h"
#include "field521.h"
#include "field_32bit.h"

#include "sc_kernels_wide.h"

typedef struct {
    unsigned bits; // the prime is 2^bits - offset
    unsigned offset;
    unsigned pair_bits; // in two limbs, of which the first has any odd bit
} field;

#define FIELD_25519 ((field){255, 19, 51})
#define FIELD_521 ((field){521, 1, 58})

// Where a limb starts. Past the last, it is the prime's length.
SC_INLINE unsigned position(field of, unsigned index) {
    const unsigned bit = (of.pair_bits * index + 1) / 2;
    return bit < of.bits ? bit : of.bits;
}

// Ignores what lies above the prime's length.
SC_INLINE void limbs_from_words(int32_t *limbs, const uint32_t *words, field of) {
    for (unsigned i = 0, start = 0; start < of.bits; start = position(of, ++i)) {
        const unsigned width = position(of, i + 1) - start, shift = start % 32;
        uint32_t limb = words[start / 32] >> shift;
        if (shift + width > 32) {
            limb |= words[start / 32 + 1] << (32 - shift);
        }
        limbs[i] = (int32_t)(limb & ((1u << width) - 1));
    }
}

// Adds `carry`, leaves the sum modulo 2^bits in the limbs, and returns the quotient.
SC_INLINE int32_t propagate(int32_t *limbs, int32_t carry, field of) {
    for (unsigned i = 0, start = 0; start < of.bits; start = position(of, ++i)) {
        const unsigned width = position(of, i + 1) - start;
        carry += limbs[i];
        limbs[i] = carry & ((1 << width) - 1);
        carry >>= width;
    }
    return carry;
}

// Gives the least residue, and destroys the limbs.
SC_INLINE void words_from_limbs(uint32_t *words, int32_t *limbs, field of) {
    // Folding the overflow in twice brings the number into [0, 2^bits). The offset that is added
    // with the second fold then overflows if it is p or more, and is taken back otherwise.
    int32_t overflow = 0;
    for (unsigned pass = 0; pass < 4; pass++) {
        overflow =
            propagate(limbs, (overflow + (pass == 2) - (pass == 3)) * (int32_t)of.offset, of);
    }

    words[0] = 0;
    for (unsigned i = 0, start = 0; start < of.bits; start = position(of, ++i)) {
        const unsigned word = start / 32, shift = start % 32;
        words[word] |= (uint32_t)limbs[i] << shift;
        if (position(of, i + 1) / 32 > word) {
            words[word + 1] = (uint32_t)limbs[i] >> (32 - shift);
        }
    }
}

void sc_f25519_from_words(sc_f25519 *out, const uint32_t words[SC_F25519_WORDS]) {
    limbs_from_words(out->limb, words, FIELD_25519);
}

void sc_f25519_to_words(uint32_t words[SC_F25519_WORDS], const sc_f25519 *a) {
    sc_f25519 copy = *a;
    words_from_limbs(words, copy.limb, FIELD_25519);
}

void sc_f521_from_words(sc_f521 *out, const uint32_t words[SC_F521_WORDS]) {
    limbs_from_words(out->limb, words, FIELD_521);
}

void sc_f521_to_words(uint32_t words[SC_F521_WORDS], const sc_f521 *a) {
    sc_f521 copy = *a;
    words_from_limbs(words, copy.limb, FIELD_521);
}

#endif
