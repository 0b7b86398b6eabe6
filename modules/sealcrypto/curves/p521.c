// ECDH on P-521: signed 4-bit windows for shared secrets, and combs for public keys.
//
// An odd k below 2^521 is 2^520 plus the signed bits (see comb.h) of k >> 1. An even key is
// replaced by n - k, which negates the result. "Exceptional cases" in docs/internals/curves.md
// shows that no addition then meets equal or opposite points.
#include "sc_p521.h"

#include "comb.h"
#include "p521_point.h"
#include "../common/scrub.h"
#include "tuning.h"

#include "sc_p521_tables.h"

#define WORDS SC_F521_WORDS
#define ENTRY_WORDS SC_P521_ENTRY_WORDS
#define WINDOW_BITS 4

// The work is done in functions that are never inlined, so these reach all of their frames.
SC_DEFINE_STACK_SCRUB(scrub_comb_stack, 2048)
#ifdef __riscv
SC_DEFINE_STACK_SCRUB(scrub_window_stack, 2624)
#else
SC_DEFINE_STACK_SCRUB(scrub_window_stack, SC_LX106_KERNELS ? 2624 : 2944)
#endif

static void load_words(uint32_t words[WORDS], const uint8_t bytes[SC_P521_BYTES]) {
    for (unsigned i = 0; i < WORDS; i++) {
        words[i] = 0;
    }
    for (unsigned i = 0; i < SC_P521_BYTES; i++) {
        words[i / 4] |= (uint32_t)bytes[SC_P521_BYTES - 1 - i] << 8 * (i % 4);
    }
}

static void store_words(uint8_t bytes[SC_P521_BYTES], const uint32_t words[WORDS]) {
    for (unsigned i = 0; i < SC_P521_BYTES; i++) {
        bytes[SC_P521_BYTES - 1 - i] = (uint8_t)(words[i / 4] >> 8 * (i % 4));
    }
}

// Loads the key, or n - key if it is even. Returns all ones if 1 <= key < n, and otherwise zero.
static uint32_t load_odd_scalar(uint32_t scalar[WORDS], const uint8_t private_key[SC_P521_BYTES]) {
    load_words(scalar, private_key);
    const uint32_t even = sc_opaque_mask((scalar[0] & 1) - 1);
    const volatile uint32_t *order = group_order;
    uint32_t borrow = 0, any_key = 0, any_difference = 0;
    for (unsigned i = 0; i < WORDS; i++) {
        const uint32_t n = order[i], k = scalar[i], difference = n - k - borrow;
        borrow = ((~n & k) | (~(n ^ k) & difference)) >> 31; // `n < k` would branch on the lx106
        any_key |= k;
        any_difference |= difference;
        scalar[i] = k ^ ((k ^ difference) & even);
    }
    const uint32_t both_nonzero = ((any_key | -any_key) & (any_difference | -any_difference)) >> 31;
    return sc_opaque_mask(-(both_nonzero & ~borrow));
}

// The peer's point is public, so its checks may branch.
static int load_coordinate(uint32_t words[WORDS], const uint8_t bytes[SC_P521_BYTES]) {
    load_words(words, bytes);
    uint32_t all = ~0u;
    for (unsigned i = 0; i < WORDS - 1; i++) {
        all &= words[i];
    }
    return words[WORDS - 1] < 0x1ff || (words[WORDS - 1] == 0x1ff && all != ~0u);
}

// Returns whether the peer is valid. `p` is scratch.
static __attribute__((noinline)) int load_peer(uint32_t entry[ENTRY_WORDS], sc_p521_point *p,
                                               const uint8_t peer[SC_P521_POINT_BYTES]) {
    if (peer[0] != 0x04 || !load_coordinate(entry, peer + 1) ||
        !load_coordinate(entry + WORDS, peer + 1 + SC_P521_BYTES)) {
        return 0;
    }
    // (x^2 - 3) * x + b - y^2 must be zero.
    uint32_t words[WORDS];
    sc_f521 sum;
    sc_p521_from_entry(p, entry);
    sc_f521_square(&sum, &p->x);
    sc_f521_combine(&sum, 1, &sum, -3, &p->z);
    sc_f521_multiply(&sum, &sum, &p->x);
    sc_table_copy(words, curve_b, WORDS);
    sc_f521_from_words(&p->z, words);
    sc_f521_combine(&sum, 1, &sum, 1, &p->z);
    sc_f521_square(&p->y, &p->y);
    sc_f521_combine(&sum, 1, &sum, -1, &p->y);
    sc_f521_to_words(words, &sum);
    uint32_t any = 0;
    for (unsigned i = 0; i < WORDS; i++) {
        any |= words[i];
    }
    return any == 0;
}

// An invalid key takes the same path as a valid one, and its result is zeroed.
static sc_status finish(uint8_t *out, unsigned length, uint32_t valid) {
    for (unsigned i = 0; i < length; i++) {
        out[i] &= (uint8_t)valid;
    }
    return (sc_status)(~valid & SC_BAD_SCALAR);
}

static __attribute__((noinline)) sc_status multiply_base(uint8_t *public_key,
                                                         const uint8_t *private_key) {
    uint32_t scalar[WORDS], entry[ENTRY_WORDS];
    sc_p521_point p;
    const uint32_t valid = load_odd_scalar(scalar, private_key);
    const int32_t sign = 2 * (private_key[SC_P521_BYTES - 1] & 1) - 1;

    sc_p521_from_entry(&p, comb_start); // the remaining doublings make this 2^520 * G
    for (unsigned column = COMB_SPACING; column-- > 0;) {
        // Comb 0 must come last, or the argument about exceptional cases fails.
        for (unsigned comb = COMBS; comb-- > 0;) {
            unsigned first = 1 + column + comb * SC_COMB_TEETH * COMB_SPACING;
            sc_digit digit = sc_digit_at(scalar, first, COMB_SPACING, SC_COMB_TEETH);
            sc_p521_add(&p, comb_entries + comb * SC_COMB_ENTRIES * ENTRY_WORDS, SC_COMB_ENTRIES,
                        digit.index, digit.negative);
        }
        if (column > 0) {
            sc_p521_double(&p);
        }
        sc_watchdog_hook();
    }

    sc_f521_combine(&p.y, sign, &p.y, 0, &p.y);
    sc_p521_to_entry(entry, &p);
    public_key[0] = 0x04;
    store_words(public_key + 1, entry);
    store_words(public_key + 1 + SC_P521_BYTES, entry + WORDS);
    return finish(public_key, SC_P521_POINT_BYTES, valid);
}

// Multiplies the table's first entry. The scalar is loaded here, where the stack has room for it.
static __attribute__((noinline)) uint32_t walk_windows(sc_p521_point *p, const uint32_t *table,
                                                       const uint8_t *private_key) {
    uint32_t scalar[WORDS];
    const uint32_t valid = load_odd_scalar(scalar, private_key);
    sc_p521_from_entry(p, table);
    for (unsigned window = 520 / WINDOW_BITS; window-- > 0;) {
        sc_watchdog_hook();
        for (unsigned i = 0; i < WINDOW_BITS; i++) {
            sc_p521_double(p);
        }
        sc_digit digit = sc_digit_at(scalar, 1 + window * WINDOW_BITS, 1, WINDOW_BITS);
        sc_p521_add(p, table, SC_P521_MULTIPLES, digit.index, digit.negative);
    }
    return valid;
}

static __attribute__((noinline)) sc_status multiply_peer(uint8_t *secret,
                                                         const uint8_t *private_key,
                                                         const uint8_t *peer) {
    uint32_t table[SC_P521_MULTIPLES * ENTRY_WORDS];
    sc_p521_point p;
    if (!load_peer(table, &p, peer)) {
        sc_wipe(secret, SC_P521_BYTES);
        // When both are bad, the key is the one reported.
        const uint32_t key_valid = load_odd_scalar(table, private_key);
        return (sc_status)((key_valid & SC_BAD_POINT) | (~key_valid & SC_BAD_SCALAR));
    }
    sc_p521_odd_multiples(table, &p);
    const uint32_t valid = walk_windows(&p, table, private_key);
    sc_p521_to_entry(table, &p);
    store_words(secret, table);
    return finish(secret, SC_P521_BYTES, valid);
}

sc_status sc_p521_public(uint8_t public_key[SC_P521_POINT_BYTES],
                         const uint8_t private_key[SC_P521_BYTES]) {
    sc_status status = multiply_base(public_key, private_key);
    scrub_comb_stack();
    return status;
}

sc_status sc_p521(uint8_t secret[SC_P521_BYTES], const uint8_t private_key[SC_P521_BYTES],
                  const uint8_t peer[SC_P521_POINT_BYTES]) {
    sc_status status = multiply_peer(secret, private_key, peer);
    scrub_window_stack();
    return status;
}
