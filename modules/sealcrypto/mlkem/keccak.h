// The sponge of SHA-3 and SHAKE (FIPS 202), on little-endian words.
#ifndef SC_KECCAK_H
#define SC_KECCAK_H

#include "sc_base.h"

// Rates, in words
enum { SC_SHAKE128_RATE = 42, SC_SHAKE256_RATE = 34, SC_SHA3_256_RATE = 34, SC_SHA3_512_RATE = 18 };
// The byte that follows a message
enum { SC_SHA3_END = 0x06, SC_SHAKE_END = 0x1f };

typedef struct {
    // Each is 25 lanes, the low word first, and room for a round's five column effects.
    uint32_t state[60], spare[60];
    size_t rate, used;
} sc_sponge;

void sc_sponge_begin(sc_sponge *sponge, size_t rate);
void sc_sponge_absorb(sc_sponge *sponge, const uint32_t *words, size_t count);
// `length` is a multiple of 32.
void sc_sponge_absorb_bytes(sc_sponge *sponge, const uint8_t *bytes, size_t length);
// `last` holds the message's last 0 to 2 bytes, and then its end. The output starts at `state`.
void sc_sponge_finish(sc_sponge *sponge, uint32_t last);
// Puts the next block of output there.
void sc_sponge_permute(sc_sponge *sponge);

#endif
