// Both fields in 13-bit limbs, for cores whose multiplier gives only the low 32 bits.
#include "sc_base.h"

#if !SC_WIDE_MULTIPLY

// At -O2, GCC's kernels for the lx106 are 60% larger, and their frames outgrow the stack scrubs.
// The SDK's GCC 4.8 builds at -Os in any case, and is spared the pragma.
#if __GNUC__ >= 5 && !defined(__clang__)
#pragma GCC optimize("Os")
#endif

#include "field25519.h"
#include "field521.h"
#include "residue.h"
#include "tuning.h"

#if SC_LX106_KERNELS
#include "sc_kernels_lx106.h"
#include "sums_lx106.h"
#else
#include "sc_kernels_portable.h"
#endif

void sc_f25519_from_words(sc_f25519 *out, const uint32_t words[SC_F25519_WORDS]) {
    SC_UNROLL_LIMBS
    for (unsigned i = 0; i < 19; i++) {
        out->limb[i] = (int16_t)(sc_bits_from(words, SC_LIMB_BITS * i) & SC_LIMB_MASK);
    }
    out->limb[19] = (int16_t)(words[7] >> 23 & 0xff);
}

void sc_f25519_to_words(uint32_t words[SC_F25519_WORDS], const sc_f25519 *a) {
    int32_t limbs[20];
    for (unsigned i = 0; i < 20; i++) {
        limbs[i] = a->limb[i];
    }
    sc_residue_from_limbs(words, limbs, &sc_prime_25519);
}

void sc_f521_from_words(sc_f521 *out, const uint32_t words[SC_F521_WORDS]) {
    SC_UNROLL_LIMBS
    for (unsigned i = 0; i < 39; i++) {
        out->limb[i] = (int16_t)(sc_bits_from(words, SC_LIMB_BITS * i) & SC_LIMB_MASK);
    }
    out->limb[39] = (int16_t)(words[15] >> 27 | words[16] << 5);
}

void sc_f521_to_words(uint32_t words[SC_F521_WORDS], const sc_f521 *a) {
    int32_t limbs[41];
    for (unsigned i = 0; i < 40; i++) {
        limbs[i] = a->limb[i];
    }
    limbs[40] = 0;
    sc_residue_from_limbs(words, limbs, &sc_prime_521);
}

#endif
