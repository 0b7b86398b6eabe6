// Inversion is by Bernstein and Yang's division steps ("Fast constant-time gcd computation and
// modular inversion", 2019), in the variant that starts from delta = 1/2.
#include "residue.h"

#define MAX_LIMBS 41

// An input below 2^bits needs at most (45907 * bits + 30179) / 19929 steps, by Pieter Wuille's
// safegcd-bounds: 588 and 1201. The rounds give 598 and 1209.
const sc_prime sc_prime_25519 = {255, 19, 20, 5605, 46};
const sc_prime sc_prime_521 = {521, 1, 41, 8191, 93};

// A round's effect: 2^13 * (f', g') = (u * f + v * g, q * f + r * g). A row's sizes sum to <= 2^13.
typedef struct {
    int32_t u, v, q, r;
} transition;

static unsigned top_limb_bits(const sc_prime *prime) {
    return prime->bits - SC_LIMB_BITS * (prime->limbs - 1);
}

// Adds `carry`, leaves the sum modulo 2^bits in limbs of 13 bits, and returns the quotient.
static int32_t propagate(int32_t *limbs, int32_t carry, const sc_prime *prime) {
    int32_t *top = limbs + prime->limbs - 1;
    for (; limbs != top; limbs++) {
        carry += *limbs;
        *limbs = carry & SC_LIMB_MASK;
        carry >>= SC_LIMB_BITS;
    }
    carry += *top;
    *top = carry & ((1 << top_limb_bits(prime)) - 1);
    return carry >> top_limb_bits(prime);
}

void sc_residue_from_limbs(uint32_t *words, int32_t *limbs, const sc_prime *prime) {
    // Folding the overflow in twice brings the number into [0, 2^bits). The offset that is added
    // with the second fold then overflows if it is p or more, and is taken back otherwise.
    int32_t overflow = propagate(limbs, 0, prime);
    overflow = propagate(limbs, overflow * prime->offset, prime);
    overflow = propagate(limbs, (overflow + 1) * prime->offset, prime);
    propagate(limbs, (overflow - 1) * prime->offset, prime);

    const uint32_t *last = words + prime->bits / 32;
    uint32_t word = 0;
    unsigned filled = 0;
    for (unsigned i = 0; i < prime->limbs; i++) {
        word |= (uint32_t)limbs[i] << filled;
        filled += SC_LIMB_BITS;
        if (filled >= 32 && words != last) {
            *words++ = word;
            filled -= 32;
            word = (uint32_t)limbs[i] >> (SC_LIMB_BITS - filled);
        }
    }
    *words = word;
}

// Takes 13 steps, which the low limbs decide. `zeta` is -(delta + 1/2), and the new one is
// returned.
static int32_t divsteps(transition *t, int32_t zeta, int32_t f, int32_t g) {
    int32_t u = 1, v = 0, q = 0, r = 1;
    for (unsigned step = 0; step < SC_LIMB_BITS; step++) {
        // An odd g gains f, or loses it when delta > 0, and in that case f becomes the old g.
        int32_t odd = g & 1;
        int32_t swap = (zeta >> 31) & -odd;
        int32_t factor = odd | swap;
        g += factor * f;
        q += factor * u;
        r += factor * v;
        f += g & swap;
        u = 2 * (u + (q & swap));
        v = 2 * (v + (r & swap));
        g >>= 1;
        zeta = (zeta ^ swap) - 1;
    }
    t->u = u;
    t->v = v;
    t->q = q;
    t->r = r;
    return zeta;
}

// (x, y) = t * (x, y) / 2^13 modulo p. A multiple of p, below 2^13 * p, makes each division exact.
// For f and g it is zero. Otherwise a round adds at most p to the larger size, so the top limb,
// which alone has a sign, stays below 2^14.
static void transform(int32_t *x, int32_t *y, const transition *t, const sc_prime *prime) {
    const int32_t u = t->u, v = t->v, q = t->q, r = t->r;
    int32_t sum_x = u * *x + v * *y;
    int32_t sum_y = q * *x + r * *y;
    const int32_t multiple_x = (-sum_x & SC_LIMB_MASK) * prime->inverse & SC_LIMB_MASK;
    const int32_t multiple_y = (-sum_y & SC_LIMB_MASK) * prime->inverse & SC_LIMB_MASK;
    sum_x -= multiple_x * prime->offset;
    sum_y -= multiple_y * prime->offset;
    const int32_t *top = x + prime->limbs - 1;
    do {
        int32_t next_x = x[1], next_y = y[1];
        __asm__("" : "+r"(next_x), "+r"(next_y)); // or GCC loads each twice
        sum_x = (sum_x >> SC_LIMB_BITS) + u * next_x + v * next_y;
        sum_y = (sum_y >> SC_LIMB_BITS) + q * next_x + r * next_y;
        *x++ = sum_x & SC_LIMB_MASK;
        *y++ = sum_y & SC_LIMB_MASK;
    } while (x != top);
    sum_x += multiple_x << top_limb_bits(prime);
    sum_y += multiple_y << top_limb_bits(prime);
    x[-1] = sum_x & SC_LIMB_MASK;
    y[-1] = sum_y & SC_LIMB_MASK;
    *x = sum_x >> SC_LIMB_BITS;
    *y = sum_y >> SC_LIMB_BITS;
}

void sc_residue_invert(uint32_t *words, const sc_prime *prime) {
    // Modulo p, f = d * input and g = e * input throughout. At the end g = 0 and f = 1 or -1.
    int32_t f[MAX_LIMBS], g[MAX_LIMBS], d[MAX_LIMBS], e[MAX_LIMBS];
    const unsigned top = prime->limbs - 1;
    for (unsigned i = 0; i < top; i++) {
        f[i] = SC_LIMB_MASK;
        g[i] = (int32_t)(sc_bits_from(words, SC_LIMB_BITS * i) & SC_LIMB_MASK);
        d[i] = e[i] = 0;
    }
    f[0] = SC_LIMB_MASK + 1 - prime->offset;
    f[top] = (1 << top_limb_bits(prime)) - 1;
    g[top] = (int32_t)(words[prime->bits / 32] >> (SC_LIMB_BITS * top % 32));
    d[top] = e[top] = 0;
    e[0] = 1;

    int32_t zeta = -1;
    for (unsigned round = 0; round < prime->divstep_rounds; round++) {
        transition t;
        zeta = divsteps(&t, zeta, f[0], g[0]);
        transform(f, g, &t, prime);
        transform(d, e, &t, prime);
    }

    const int32_t sign = f[top] >> 31 | 1;
    for (unsigned i = 0; i <= top; i++) {
        d[i] *= sign;
    }
    sc_residue_from_limbs(words, d, prime);
}
