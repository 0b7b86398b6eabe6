// Polynomials of 256 coefficients modulo 3329. Nothing here divides, or branches on a coefficient.
#ifndef SC_RING_H
#define SC_RING_H

#include "../common/bytes.h"

enum { SC_Q = 3329, SC_TERMS = 256 };

// Products are reduced by Plantard's method, in the signed form of Huang et al. (2022), which needs
// only the low half of a multiplication. It divides by SC_RING_R, which is -2^32 modulo q.
#define SC_RING_R 1976
#define SC_RING_DIVIDE_BY_R 0x6ba8f301u // 1/q modulo 2^32
#define SC_RING_TIMES(constant) ((constant) * SC_RING_R % SC_Q * SC_RING_DIVIDE_BY_R)

// These give -q/2 to q/2. They take up to 64q, or 64q^2 if `factor` is SC_RING_DIVIDE_BY_R.
void sc_ring_scale(int32_t terms[SC_TERMS], uint32_t factor);
void sc_ring_narrow(int16_t out[SC_TERMS], const int32_t terms[SC_TERMS], uint32_t factor);
// The number-theoretic transform. It takes up to q, and gives up to 4.5q.
void sc_ring_transform(int32_t terms[SC_TERMS]);
// Its inverse. It takes and gives -q/2 to q/2.
void sc_ring_transform_back(int32_t terms[SC_TERMS]);
// Adds the product of two transforms, unreduced: at most q^2, with `a` up to q and `b` up to q/2.
// Both are aligned to a word.
void sc_ring_multiply_add(int32_t sum[SC_TERMS], const int16_t a[SC_TERMS],
                          const int16_t b[SC_TERMS]);

// Adds the centred binomial noise of eta = 2.
void sc_ring_add_noise(int32_t terms[SC_TERMS], const uint32_t random[32]);
// Rounds each term, of up to 2q, to `bits` bits, which is at most 10.
void sc_ring_compress(int32_t terms[SC_TERMS], unsigned bits);
// Adds `sign`, 1 or -1, times what such numbers stand for.
void sc_ring_add_decompressed(int32_t terms[SC_TERMS], const int16_t numbers[SC_TERMS],
                              unsigned bits, int32_t sign);
// These move 8 * `bits` words.
void sc_ring_pack(uint32_t *words, const int32_t terms[SC_TERMS], unsigned bits);
void sc_ring_unpack(int16_t numbers[SC_TERMS], const uint32_t *words, unsigned bits);

#endif
