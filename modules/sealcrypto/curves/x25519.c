// X25519: a Montgomery ladder for shared secrets, and combs on edwards25519 for public keys.
#include "sc_x25519.h"

#include "comb.h"
#include "field25519.h"
#include "residue.h"
#include "../common/scrub.h"
#include "tuning.h"

#include "sc_x25519_tables.h"

#define WORDS SC_F25519_WORDS
#define ENTRY_WORDS (3 * WORDS) // (y + x) / 2, (y - x) / 2, d * x * y
#define A24 121665

// The work is done in functions that are never inlined, so this reaches all of their frames.
SC_DEFINE_STACK_SCRUB(scrub_stack, 1792)

// Extended coordinates: the point is (x / z, y / z), and t = x * y / z. All are tight.
typedef struct {
    sc_f25519 x, y, z, t;
} edwards_point;

static void load_words(uint32_t words[WORDS], const uint8_t bytes[SC_X25519_BYTES]) {
    for (unsigned i = 0; i < WORDS; i++, bytes += 4) {
        words[i] = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                   (uint32_t)bytes[3] << 24;
    }
}

static void load_clamped(uint32_t scalar[WORDS], const uint8_t private_key[SC_X25519_BYTES]) {
    load_words(scalar, private_key);
    scalar[0] &= ~7u;
    scalar[WORDS - 1] = (scalar[WORDS - 1] & 0x7fffffff) | 0x40000000;
}

static void set_small(sc_f25519 *out, uint32_t number) {
    uint32_t words[WORDS];
    for (unsigned i = 1; i < WORDS; i++) {
        words[i] = 0;
    }
    words[0] = number;
    sc_f25519_from_words(out, words);
}

static __attribute__((noinline)) void swap_if(uint32_t mask, sc_f25519 *a, sc_f25519 *b) {
    mask = sc_opaque_mask(mask);
    SC_UNROLL_LIMBS
    for (unsigned i = 0; i < sizeof a->storage / sizeof *a->storage; i++) {
        const uint32_t first = a->storage[i], second = b->storage[i];
        a->storage[i] = sc_choose(mask, second, first);
        b->storage[i] = sc_choose(mask, first, second);
    }
}

static __attribute__((noinline)) void copy_if(uint32_t mask, sc_f25519 *to, const sc_f25519 *from) {
    mask = sc_opaque_mask(mask);
    SC_UNROLL_LIMBS
    for (unsigned i = 0; i < sizeof to->storage / sizeof *to->storage; i++) {
        to->storage[i] = sc_choose(mask, from->storage[i], to->storage[i]);
    }
}

// Encodes numerator / denominator, or zero if the denominator is. Destroys the denominator.
static void store_ratio(uint8_t out[SC_X25519_BYTES], const sc_f25519 *numerator,
                        sc_f25519 *denominator) {
    uint32_t words[WORDS];
    sc_f25519_to_words(words, denominator);
    sc_residue_invert(words, &sc_prime_25519);
    sc_f25519_from_words(denominator, words);
    sc_f25519_multiply(denominator, denominator, numerator);
    sc_f25519_to_words(words, denominator);
    for (unsigned i = 0; i < SC_X25519_BYTES; i++) {
        out[i] = (uint8_t)(words[i / 4] >> 8 * (i % 4));
    }
}

// RFC 7748, section 5, with its names.
static __attribute__((noinline)) void ladder(uint8_t *secret, const uint8_t *private_key,
                                             const uint8_t *peer) {
    uint32_t words[WORDS];
    sc_f25519 x1, x2, z2, x3, z3, a, b;
    load_words(words, peer);
    sc_f25519_from_words(&x1, words);
    sc_f25519_from_words(&x3, words);
    set_small(&x2, 1);
    set_small(&z2, 0);
    set_small(&z3, 1);
    load_clamped(words, private_key);

    uint32_t swapped = 0;
    for (unsigned position = 255; position-- > 0;) {
        uint32_t bit = words[position / 32] >> position % 32 & 1;
        sc_f25519_add(&a, &x2, &z2);
        sc_f25519_subtract(&b, &x2, &z2);
        sc_f25519_add(&x2, &x3, &z3);      // C
        sc_f25519_subtract(&z2, &x3, &z3); // D

        // A clamped key ends in three clear bits, which only double. Their sums are never used.
        // The first sum adds the identity to the peer, which is in its place already.
        if (position >= 3 && position < 254) {
            sc_f25519 cb;
            sc_f25519_multiply(&cb, &x2, &b);
            sc_f25519_multiply(&z3, &z2, &a); // DA
            sc_f25519_add(&x3, &z3, &cb);
            sc_f25519_subtract(&z3, &z3, &cb);
            sc_f25519_square(&x3, &x3);
            sc_f25519_square(&z3, &z3);
            sc_f25519_multiply(&z3, &z3, &x1);
        }

        // The sum is the same in either order, so the RFC's swap only chooses the point to double.
        copy_if(-(swapped ^ bit), &a, &x2);
        copy_if(-(swapped ^ bit), &b, &z2);
        swapped = bit;

        sc_f25519_square(&a, &a); // AA
        sc_f25519_square(&b, &b); // BB
        sc_f25519_multiply(&x2, &a, &b);
        sc_f25519_subtract(&b, &a, &b); // E
        sc_f25519_add_scaled(&z2, &a, A24, &b);
        sc_f25519_multiply(&z2, &z2, &b);

        if (position % 32 == 0) {
            sc_watchdog_hook();
        }
    }
    // A clamped key is even, so the result is the point that was doubled last.
    store_ratio(secret, &x2, &z2);
}

// The formulas, and the names e to h, are those of Hisil, Wong, Carter and Dawson ("Twisted Edwards
// curves revisited", 2008). They are complete: no pair of points is an exception.
static void edwards_finish(edwards_point *p, const sc_f25519 *e, const sc_f25519 *f,
                           const sc_f25519 *g, const sc_f25519 *h) {
    sc_f25519_multiply(&p->x, e, f);
    sc_f25519_multiply(&p->y, g, h);
    sc_f25519_multiply(&p->z, f, g);
    sc_f25519_multiply(&p->t, e, h);
}

static __attribute__((noinline)) void edwards_double(edwards_point *p) {
    sc_f25519 e, f, g, h;
    sc_f25519_add(&e, &p->x, &p->y);
    sc_f25519_square(&e, &e);
    sc_f25519_square(&p->x, &p->x);
    sc_f25519_square(&p->y, &p->y);
    sc_f25519_square(&p->z, &p->z);
    sc_f25519_add(&h, &p->x, &p->y);
    sc_f25519_subtract(&g, &p->x, &p->y);
    sc_f25519_add_scaled(&e, &h, -1, &e);
    sc_f25519_add_scaled(&f, &g, 2, &p->z);
    edwards_finish(p, &e, &f, &g, &h);
}

// Negating an entry swaps its first two coordinates and negates the third, which swaps f and g.
static __attribute__((noinline)) void edwards_add(edwards_point *p, const uint32_t *comb,
                                                  sc_digit digit) {
    uint32_t entry[ENTRY_WORDS];
    sc_f25519 e, f, g, h;
    sc_table_select(entry, ENTRY_WORDS, comb, ENTRY_WORDS, SC_COMB_ENTRIES, digit.index);
    sc_f25519_from_words(&g, entry);
    sc_f25519_from_words(&f, entry + WORDS);
    swap_if(digit.negative, &f, &g);
    sc_f25519_subtract(&e, &p->y, &p->x);
    sc_f25519_add(&h, &p->y, &p->x);
    sc_f25519_multiply(&f, &f, &e);
    sc_f25519_multiply(&g, &g, &h);
    sc_f25519_subtract(&e, &g, &f);
    sc_f25519_add(&h, &g, &f);

    sc_f25519_from_words(&f, entry + 2 * WORDS);
    sc_f25519_multiply(&p->t, &p->t, &f);
    sc_f25519_subtract(&f, &p->z, &p->t);
    sc_f25519_add(&g, &p->z, &p->t);
    swap_if(digit.negative, &f, &g);
    edwards_finish(p, &e, &f, &g, &h);
}

static __attribute__((noinline)) void multiply_base(uint8_t *public_key,
                                                    const uint8_t *private_key) {
    uint32_t words[WORDS];
    edwards_point p;
    sc_f25519 *const start[] = {&p.x, &p.y, &p.t};
    // The combs cover bits 3 to 252, and bit 253 chooses where they start.
    for (unsigned i = 0; i < 3; i++) {
        sc_table_copy(words, comb_starts + i * WORDS, WORDS);
        sc_f25519_from_words(start[i], words);
        sc_table_copy(words, comb_starts + (3 + i) * WORDS, WORDS);
        sc_f25519_from_words(&p.z, words);
        copy_if(-(uint32_t)(private_key[31] >> 5 & 1), start[i], &p.z);
    }
    set_small(&p.z, 1);
    load_clamped(words, private_key);

    for (unsigned column = COMB_SPACING; column-- > 0;) {
        for (unsigned comb = 0; comb < COMBS; comb++) {
            unsigned first = 3 + column + comb * SC_COMB_TEETH * COMB_SPACING;
            edwards_add(&p, comb_entries + comb * SC_COMB_ENTRIES * ENTRY_WORDS,
                        sc_digit_at(words, first, COMB_SPACING, SC_COMB_TEETH));
        }
        if (column > 0) {
            edwards_double(&p);
        }
        sc_watchdog_hook();
    }

    // The Montgomery coordinate is (1 + y) / (1 - y).
    sc_f25519_add(&p.x, &p.z, &p.y);
    sc_f25519_subtract(&p.z, &p.z, &p.y);
    store_ratio(public_key, &p.x, &p.z);
}

sc_status sc_x25519_public(uint8_t public_key[SC_X25519_BYTES],
                           const uint8_t private_key[SC_X25519_BYTES]) {
    multiply_base(public_key, private_key);
    scrub_stack();
    return SC_OK;
}

sc_status sc_x25519(uint8_t secret[SC_X25519_BYTES], const uint8_t private_key[SC_X25519_BYTES],
                    const uint8_t peer[SC_X25519_BYTES]) {
    ladder(secret, private_key, peer);
    scrub_stack();
    uint32_t any = 0;
    for (unsigned i = 0; i < SC_X25519_BYTES; i++) {
        any |= secret[i];
    }
    return (sc_status)((any - 1) >> 8 & SC_BAD_POINT);
}
