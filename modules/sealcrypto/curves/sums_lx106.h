// Sums and differences modulo 2^255 - 19, two limbs at a time. They give the same limbs as the
// generated kernels, which are proved, and which other cores use.
//
// A word with 2^15 added to each half has two halves that are never negative, so that nothing
// borrows from the upper one. Flipping both top bits then takes the 2^15 off again.
#define HALVES(low, high) ((uint32_t)(low) + ((uint32_t)(high) << 16))
#define TOP_BITS HALVES(0x8000, 0x8000)

// Limb 2 alone of a tight element can be negative, so word 1 has its 2^15 added as it is read.
#define PAIR(element, i) ((element)->storage[i] ^ (i == 1 ? 0x8000 : 0))

void sc_f25519_add(sc_f25519 *out, const sc_f25519 *a, const sc_f25519 *b) {
    SC_UNROLL_LIMBS
    for (unsigned i = 0; i < 10; i++) {
        const uint32_t prime =
            HALVES(i == 0 ? SC_LIMB_MASK - 18 : SC_LIMB_MASK, i == 9 ? 0xff : SC_LIMB_MASK);
        const uint32_t bias = TOP_BITS - (i == 1 ? 2 * 0x8000 : 0);
        out->storage[i] = (PAIR(a, i) + PAIR(b, i) + (bias - prime)) ^ TOP_BITS;
    }
}

void sc_f25519_subtract(sc_f25519 *out, const sc_f25519 *a, const sc_f25519 *b) {
    SC_UNROLL_LIMBS
    for (unsigned i = 0; i < 10; i++) {
        out->storage[i] = (PAIR(a, i) - PAIR(b, i) + TOP_BITS) ^ TOP_BITS;
    }
}
