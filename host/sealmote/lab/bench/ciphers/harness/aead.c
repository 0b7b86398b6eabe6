// An AEAD. If IS_MODE, its state is followed by the block cipher's one or two schedules.
#include "harness.h"

extern const lw_aead algorithm;
extern const lw_block_cipher cipher;

static lw_aead_key keyed;

static size_t schedule_bytes(void) {
    return IS_MODE ? aligned(cipher.schedule_bytes) : 0;
}

size_t state_bytes(void) {
    nonce_bytes = algorithm.usual_nonce_bytes, tag_bytes = algorithm.most_tag_bytes;
    if (IS_MODE && tag_bytes > cipher.block_bytes) {
        tag_bytes = cipher.block_bytes;
    }
    return aligned(algorithm.state_bytes) + (algorithm.needs_inverse ? 2 : 1) * schedule_bytes();
}

void step_init(void) {
    keyed = (lw_aead_key){.key = key, .key_bytes = key_bytes, .state = state};
    if (IS_MODE) {
        uint8_t *schedule = state + aligned(algorithm.state_bytes);
        cipher.setup(schedule, key);
        keyed.cipher = &cipher;
        keyed.schedule = keyed.inverse = schedule;
        if (algorithm.needs_inverse && cipher.invert) {
            uint8_t *inverse = memcpy(schedule + schedule_bytes(), schedule, schedule_bytes());
            cipher.invert(inverse);
            keyed.inverse = inverse;
        }
    }
    if (algorithm.prepare) {
        algorithm.prepare(&keyed);
    }
}

LW_INLINE lw_message message_with(uint8_t *its_tag) {
    return (lw_message){nonce, ad, data, its_tag, nonce_bytes, ad_bytes, data_bytes, tag_bytes};
}

void step_encrypt(void) {
    lw_message message = message_with(tag);
    algorithm.seal(&keyed, &message);
}

void step_decrypt(void) {
    uint8_t computed[LW_MOST_BLOCK_BYTES], difference = 0;
    lw_message message = message_with(computed);
    algorithm.open(&keyed, &message);
    for (size_t i = 0; i < tag_bytes; i++) {
        difference |= computed[i] ^ tag[i];
    }
    verdict = difference == 0;
}
