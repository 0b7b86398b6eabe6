#include "ring.h"

#define ONE_128TH 3303
// 2^32/q, to five binary places
#define RECIPROCAL 1290167u
#define RECIPROCAL_32NDS 13

// Powers of 17, in the order of their exponents' reversed bits. Words, since they may be in flash.
#define Z(power) SC_RING_TIMES(power##u)
static const uint32_t ZETAS[128] = {
    Z(1),    Z(1729), Z(2580), Z(3289), Z(2642), Z(630),  Z(1897), Z(848),  Z(1062), Z(1919),
    Z(193),  Z(797),  Z(2786), Z(3260), Z(569),  Z(1746), Z(296),  Z(2447), Z(1339), Z(1476),
    Z(3046), Z(56),   Z(2240), Z(1333), Z(1426), Z(2094), Z(535),  Z(2882), Z(2393), Z(2879),
    Z(1974), Z(821),  Z(289),  Z(331),  Z(3253), Z(1756), Z(1197), Z(2304), Z(2277), Z(2055),
    Z(650),  Z(1977), Z(2513), Z(632),  Z(2865), Z(33),   Z(1320), Z(1915), Z(2319), Z(1435),
    Z(807),  Z(452),  Z(1438), Z(2868), Z(1534), Z(2402), Z(2647), Z(2617), Z(1481), Z(648),
    Z(2474), Z(3110), Z(1227), Z(910),  Z(17),   Z(2761), Z(583),  Z(2649), Z(1637), Z(723),
    Z(2288), Z(1100), Z(1409), Z(2662), Z(3281), Z(233),  Z(756),  Z(2156), Z(3015), Z(3050),
    Z(1703), Z(1651), Z(2789), Z(1789), Z(1847), Z(952),  Z(1461), Z(2687), Z(939),  Z(2308),
    Z(2437), Z(2388), Z(733),  Z(2337), Z(268),  Z(641),  Z(1584), Z(2298), Z(2037), Z(3220),
    Z(375),  Z(2549), Z(2090), Z(1645), Z(1063), Z(319),  Z(2773), Z(757),  Z(2099), Z(561),
    Z(2466), Z(2594), Z(2804), Z(1092), Z(403),  Z(1026), Z(1143), Z(2150), Z(2775), Z(886),
    Z(1722), Z(1212), Z(1874), Z(1029), Z(2110), Z(2935), Z(885),  Z(2154)};

// Keeps a constant in a register, where GCC at -Os would load it again at each use.
SC_INLINE int32_t held(int32_t constant) {
    __asm__("" : "+r"(constant));
    return constant;
}

SC_INLINE int32_t times(int32_t x, uint32_t factor, int32_t q) {
    return (((int32_t)((uint32_t)x * factor) >> 16) + 8) * q >> 16;
}

void sc_ring_scale(int32_t terms[SC_TERMS], uint32_t factor) {
    const int32_t q = held(SC_Q);
    for (const int32_t *end = terms + SC_TERMS; terms != end; terms += 2) {
        terms[0] = times(terms[0], factor, q);
        terms[1] = times(terms[1], factor, q);
    }
}

void sc_ring_narrow(int16_t out[SC_TERMS], const int32_t terms[SC_TERMS], uint32_t factor) {
    const int32_t q = held(SC_Q);
    for (const int32_t *end = terms + SC_TERMS; terms != end; terms += 2, out += 2) {
        out[0] = (int16_t)times(terms[0], factor, q);
        out[1] = (int16_t)times(terms[1], factor, q);
    }
}

SC_INLINE void butterfly(int32_t *a, int32_t *b, uint32_t zeta, int32_t q) {
    const int32_t product = times(*b, zeta, q);
    *b = *a - product;
    *a += product;
}

// Two layers, on groups of four quarters. A constant `quarter` makes each address an offset.
SC_INLINE void two_layers(int32_t *terms, size_t quarter, int32_t q) {
    for (size_t group = SC_TERMS / 4 / quarter; group < SC_TERMS / 2 / quarter; group++) {
        const uint32_t outer = ZETAS[group], left = ZETAS[2 * group], right = ZETAS[2 * group + 1];
        const int32_t *end = terms + quarter;
        do {
            int32_t a = terms[0], b = terms[quarter], c = terms[2 * quarter],
                    d = terms[3 * quarter];
            butterfly(&a, &c, outer, q);
            butterfly(&b, &d, outer, q);
            butterfly(&a, &b, left, q);
            butterfly(&c, &d, right, q);
            terms[0] = a, terms[quarter] = b, terms[2 * quarter] = c, terms[3 * quarter] = d;
        } while (++terms != end);
        terms += 3 * quarter;
    }
}

void sc_ring_transform(int32_t terms[SC_TERMS]) {
    const int32_t q = held(SC_Q);
    two_layers(terms, 64, q);
    two_layers(terms, 16, q);
    two_layers(terms, 4, q);
    for (const uint32_t *zeta = ZETAS + 64; zeta != ZETAS + 128; zeta++, terms += 4) {
        butterfly(terms, terms + 2, *zeta, q);
        butterfly(terms + 1, terms + 3, *zeta, q);
    }
}

// A sum doubles in each of the seven layers, to 64q at most.
void sc_ring_transform_back(int32_t terms[SC_TERMS]) {
    const int32_t q = held(SC_Q);
    const uint32_t *zeta = ZETAS + 127;
    for (size_t half = 2; half < SC_TERMS; half *= 2) {
        for (int32_t *a = terms; a != terms + SC_TERMS; a += half, zeta--) {
            const uint32_t factor = *zeta;
            int32_t *b = a + half, *const end = b;
            do {
                int32_t a0 = a[0], a1 = a[1], b0 = b[0], b1 = b[1];
                a[0] = a0 + b0, b[0] = times(b0 - a0, factor, q);
                a[1] = a1 + b1, b[1] = times(b1 - a1, factor, q);
                a += 2, b += 2;
            } while (a != end);
        }
    }
    sc_ring_scale(terms, SC_RING_TIMES(ONE_128TH));
}

// Through one word, since the ESP8266's flags make a load of 16 bits five instructions.
SC_INLINE int32_t of_pair(const int16_t *pair, bool second) {
    const uint32_t word = *(const sc_aliasing_word *)pair;
    return (int32_t)(second == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) ? word : word << 16) >>
           16;
}

// Modulo X^2 - zeta, or X^2 + zeta if `sign` is -1.
SC_INLINE void multiply_pair(int32_t *sum, const int16_t *a, const int16_t *b, uint32_t zeta,
                             int32_t sign, int32_t q) {
    const int32_t a0 = of_pair(a, 0), a1 = of_pair(a, 1), b0 = of_pair(b, 0), b1 = of_pair(b, 1);
    sum[0] += a0 * b0 + sign * a1 * times(b1, zeta, q);
    sum[1] += a0 * b1 + a1 * b0;
}

void sc_ring_multiply_add(int32_t sum[SC_TERMS], const int16_t a[SC_TERMS],
                          const int16_t b[SC_TERMS]) {
    const int32_t q = held(SC_Q);
    for (const uint32_t *zeta = ZETAS + 64; zeta != ZETAS + 128; zeta++, sum += 4, a += 4, b += 4) {
        multiply_pair(sum, a, b, *zeta, 1, q);
        multiply_pair(sum + 2, a + 2, b + 2, *zeta, -1, q);
    }
}

void sc_ring_add_noise(int32_t terms[SC_TERMS], const uint32_t random[32]) {
    for (size_t i = 0; i < 32; i++) {
        uint32_t counts = (random[i] & 0x55555555) + (random[i] >> 1 & 0x55555555);
#define ADD_NOISE(n)                                                                               \
    terms[n] += (int32_t)(counts >> 4 * n & 3) - (int32_t)(counts >> (4 * n + 2) & 3)
        ADD_NOISE(0), ADD_NOISE(1), ADD_NOISE(2), ADD_NOISE(3);
        ADD_NOISE(4), ADD_NOISE(5), ADD_NOISE(6), ADD_NOISE(7);
        terms += 8;
    }
}

// x/q as a binary fraction is out by under 2^-29, and never nearer to a tie than 2^-11/q.
void sc_ring_compress(int32_t terms[SC_TERMS], unsigned bits) {
    const uint32_t half = 0x80000000u >> bits;
    for (const int32_t *end = terms + SC_TERMS; terms != end; terms++) {
        uint32_t fraction =
            (uint32_t)*terms * RECIPROCAL + (uint32_t)(*terms * RECIPROCAL_32NDS >> 5);
        *terms = (int32_t)((fraction + half) >> (32 - bits));
    }
}

void sc_ring_add_decompressed(int32_t terms[SC_TERMS], const int16_t numbers[SC_TERMS],
                              unsigned bits, int32_t sign) {
    for (size_t i = 0; i < SC_TERMS; i++) {
        terms[i] += sign * ((numbers[i] * SC_Q + (1 << bits >> 1)) >> bits);
    }
}

void sc_ring_pack(uint32_t *words, const int32_t terms[SC_TERMS], unsigned bits) {
    uint32_t word = 0, filled = 0;
    for (const int32_t *end = terms + SC_TERMS; terms != end; terms++) {
        word |= (uint32_t)*terms << filled;
        if ((filled += bits) >= 32) {
            *words++ = word;
            filled -= 32;
            word = (uint32_t)*terms >> (bits - filled);
        }
    }
}

void sc_ring_unpack(int16_t numbers[SC_TERMS], const uint32_t *words, unsigned bits) {
    const uint32_t mask = (1u << bits) - 1;
    for (uint32_t at = 0; at < SC_TERMS * bits; at += bits) {
        uint32_t shift = at % 32, number = words[at / 32] >> shift;
        if (shift + bits > 32) {
            number |= words[at / 32 + 1] << (32 - shift);
        }
        *numbers++ = (int16_t)(number & mask);
    }
}
