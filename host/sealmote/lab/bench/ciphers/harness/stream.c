// A stream cipher.
#include "harness.h"

extern const lw_stream_cipher algorithm;

size_t state_bytes(void) {
    nonce_bytes = algorithm.nonce_bytes, tag_bytes = 0;
    return algorithm.state_bytes;
}

void step_init(void) {
    algorithm.start(state, key, nonce);
}

void step_encrypt(void) {
    algorithm.apply(state, data, data_bytes);
}

void step_decrypt(void) __attribute__((alias("step_encrypt")));
