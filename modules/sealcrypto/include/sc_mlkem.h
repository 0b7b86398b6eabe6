// ML-KEM-768 (FIPS 203). It uses no heap and about 4 KB of stack, and buffers need no alignment.
#ifndef SC_MLKEM_H
#define SC_MLKEM_H

#include "sc_base.h"

#define SC_MLKEM768_SEED_BYTES 64 // d, then z
#define SC_MLKEM768_PUBLIC_BYTES 1184
#define SC_MLKEM768_CIPHERTEXT_BYTES 1088
#define SC_MLKEM768_SECRET_BYTES 32

// Half the size of the standard's: the secret vector is made again from its seed at each use.
typedef struct {
    uint8_t public_key[SC_MLKEM768_PUBLIC_BYTES];
    uint32_t public_hash[8], noise_seed[8], rejection_seed[8];
} sc_mlkem768_key;

// Its time depends on the public key, and on nothing secret.
void sc_mlkem768_generate(sc_mlkem768_key *key, const uint8_t seed[SC_MLKEM768_SEED_BYTES]);

// `random` must be fresh and secret. Returns SC_BAD_KEY if a coefficient is out of range.
sc_status sc_mlkem768_encapsulate(uint8_t secret[SC_MLKEM768_SECRET_BYTES],
                                  uint8_t ciphertext[SC_MLKEM768_CIPHERTEXT_BYTES],
                                  const uint8_t public_key[SC_MLKEM768_PUBLIC_BYTES],
                                  const uint8_t random[SC_MLKEM768_SECRET_BYTES]);

// An altered ciphertext gives an unrelated secret, in the same time. `secret` is written last.
void sc_mlkem768_decapsulate(uint8_t secret[SC_MLKEM768_SECRET_BYTES], const sc_mlkem768_key *key,
                             const uint8_t ciphertext[SC_MLKEM768_CIPHERTEXT_BYTES]);

#endif
