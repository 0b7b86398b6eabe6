#include "keccak.h"

#include "../common/bytes.h"
#include "../common/lx106.h"

#define ROUNDS 24

static const uint32_t ROUND_CONSTANTS[2 * ROUNDS] = {
    0x00000001, 0x00000000, 0x00008082, 0x00000000, 0x0000808a, 0x80000000, 0x80008000, 0x80000000,
    0x0000808b, 0x00000000, 0x80000001, 0x00000000, 0x80008081, 0x80000000, 0x00008009, 0x80000000,
    0x0000008a, 0x00000000, 0x00000088, 0x00000000, 0x80008009, 0x00000000, 0x8000000a, 0x00000000,
    0x8000808b, 0x00000000, 0x0000008b, 0x80000000, 0x00008089, 0x80000000, 0x00008003, 0x80000000,
    0x00008002, 0x80000000, 0x00000080, 0x80000000, 0x0000800a, 0x00000000, 0x8000000a, 0x80000000,
    0x80008081, 0x80000000, 0x00008080, 0x80000000, 0x80000001, 0x00000000, 0x80008008, 0x80000000};

#if SC_LX106_ASSEMBLY

#include "keccak_lx106.h"

// The kernel keeps these lanes inverted.
static void invert_lanes(uint32_t *state) {
#define INVERT(lane) state[2 * lane] ^= ~0u, state[2 * lane + 1] ^= ~0u
    INVERT(1), INVERT(2), INVERT(8), INVERT(12), INVERT(17), INVERT(20);
}

void sc_sponge_permute(sc_sponge *sponge) {
    invert_lanes(sponge->state);
    sc_keccak_rounds(sponge->state, sponge->spare, ROUND_CONSTANTS, ROUND_CONSTANTS + 2 * ROUNDS);
    invert_lanes(sponge->state);
}

#else

typedef struct {
    uint32_t low, high;
} lane;

// Lane `index` after theta and rho. `count` is never 32.
SC_INLINE lane rotated(const uint32_t *from, unsigned index, unsigned count) {
    const uint32_t *effect = from + 50 + 2 * (index % 5);
    uint32_t low = from[2 * index] ^ effect[0], high = from[2 * index + 1] ^ effect[1];
    lane in = count < 32 ? (lane){low, high} : (lane){high, low};
    count %= 32;
    return count ? (lane){in.low << count | in.high >> (32 - count),
                          in.high << count | in.low >> (32 - count)}
                 : in;
}

SC_INLINE void chi(uint32_t *to, lane a, lane b, lane c) {
    to[0] = a.low ^ (~b.low & c.low);
    to[1] = a.high ^ (~b.high & c.high);
}

SC_INLINE void plane(uint32_t *to, lane a, lane b, lane c, lane d, lane e) {
    chi(to, a, b, c);
    chi(to + 2, b, c, d);
    chi(to + 4, c, d, e);
    chi(to + 6, d, e, a);
    chi(to + 8, e, a, b);
}

SC_INLINE lane parity(const uint32_t *column) {
    return (lane){column[0] ^ column[10] ^ column[20] ^ column[30] ^ column[40],
                  column[1] ^ column[11] ^ column[21] ^ column[31] ^ column[41]};
}

SC_INLINE void store_effect(uint32_t *effect, lane left, lane right) {
    effect[0] = left.low ^ (right.low << 1 | right.high >> 31);
    effect[1] = left.high ^ (right.high << 1 | right.low >> 31);
}

static SC_KERNEL void run_round(uint32_t *restrict to, uint32_t *restrict from,
                                const uint32_t *constant) {
    lane a = parity(from), b = parity(from + 2), c = parity(from + 4), d = parity(from + 6),
         e = parity(from + 8);
    store_effect(from + 50, e, b);
    store_effect(from + 52, a, c);
    store_effect(from + 54, b, d);
    store_effect(from + 56, c, e);
    store_effect(from + 58, d, a);
#define R(index, count) rotated(from, index, count)
    plane(to, R(0, 0), R(6, 44), R(12, 43), R(18, 21), R(24, 14));
    plane(to + 10, R(3, 28), R(9, 20), R(10, 3), R(16, 45), R(22, 61));
    plane(to + 20, R(1, 1), R(7, 6), R(13, 25), R(19, 8), R(20, 18));
    plane(to + 30, R(4, 27), R(5, 36), R(11, 10), R(17, 15), R(23, 56));
    plane(to + 40, R(2, 62), R(8, 55), R(14, 39), R(15, 41), R(21, 2));
    to[0] ^= constant[0];
    to[1] ^= constant[1];
}

void sc_sponge_permute(sc_sponge *sponge) {
    for (size_t i = 0; i < 2 * ROUNDS; i += 4) {
        run_round(sponge->spare, sponge->state, ROUND_CONSTANTS + i);
        run_round(sponge->state, sponge->spare, ROUND_CONSTANTS + i + 2);
    }
}

#endif

void sc_sponge_begin(sc_sponge *sponge, size_t rate) {
    sc_wipe(sponge->state, sizeof sponge->state);
    sponge->rate = rate;
    sponge->used = 0;
}

void sc_sponge_absorb(sc_sponge *sponge, const uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sponge->state[sponge->used++] ^= words[i];
        if (sponge->used == sponge->rate) {
            sc_sponge_permute(sponge);
            sponge->used = 0;
        }
    }
}

void sc_sponge_absorb_bytes(sc_sponge *sponge, const uint8_t *bytes, size_t length) {
    uint32_t words[8];
    for (size_t done = 0; done < length; done += sizeof words) {
        sc_load_words(words, bytes + done, 8);
        sc_sponge_absorb(sponge, words, 8);
    }
}

void sc_sponge_finish(sc_sponge *sponge, uint32_t last) {
    sponge->state[sponge->used] ^= last;
    sponge->state[sponge->rate - 1] ^= 0x80000000;
    sc_sponge_permute(sponge);
}
