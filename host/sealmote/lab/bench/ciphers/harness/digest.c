// A hash or a MAC.
#include "harness.h"

extern const lw_digest algorithm;

size_t state_bytes(void) {
    nonce_bytes = 0, tag_bytes = algorithm.digest_bytes;
    return algorithm.state_bytes;
}

void step_init(void) {
    algorithm.start(state, key, key_bytes);
}

void step_update(void) {
    algorithm.update(state, data, data_bytes);
}

void step_final(void) {
    algorithm.finish(state, tag);
}
