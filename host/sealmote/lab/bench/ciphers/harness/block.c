// A block cipher, on whole blocks of BLOCK_BYTES. The modes are written as the Triathlon's are, for
// one block size and with direct calls, so that a scenario links only the direction that it uses.
#include "harness.h"

extern const lw_block_cipher cipher;
void encrypt_block(const void *schedule, uint8_t *block);
void decrypt_block(const void *schedule, uint8_t *block);

size_t state_bytes(void) {
    nonce_bytes = BLOCK_BYTES, tag_bytes = 0;
    return cipher.schedule_bytes;
}

void step_init(void) {
    cipher.setup(state, key);
}

void step_invert(void) {
    verdict = cipher.invert != NULL;
    if (cipher.invert) {
        cipher.invert(state);
    }
}

void step_encrypt(void) {
    for (uint8_t *block = data; block < tag; block += BLOCK_BYTES) {
        encrypt_block(state, block);
    }
}

void step_decrypt(void) {
    for (uint8_t *block = data; block < tag; block += BLOCK_BYTES) {
        decrypt_block(state, block);
    }
}

LW_INLINE void xor_block(uint8_t *block, const uint8_t *other) {
    for (uint8_t i = 0; i < BLOCK_BYTES / 4; i++) {
        lw_put32(block, i, lw_get32(block, i) ^ lw_get32(other, i));
    }
}

void step_cbc_encrypt(void) {
    const uint8_t *previous = nonce;
    for (uint8_t *block = data; block < tag; previous = block, block += BLOCK_BYTES) {
        xor_block(block, previous);
        encrypt_block(state, block);
    }
}

// From the last block to the first, so that no ciphertext need be kept aside.
void step_cbc_decrypt(void) {
    for (uint8_t *block = tag; block > data;) {
        block -= BLOCK_BYTES;
        decrypt_block(state, block);
        xor_block(block, block == data ? nonce : block - BLOCK_BYTES);
    }
}

// The nonce is the counter, and is left at its next value.
void step_ctr(void) {
    for (uint8_t *block = data; block < tag; block += BLOCK_BYTES) {
        uint8_t keystream[BLOCK_BYTES] LW_ALIGNED;
        memcpy(keystream, __builtin_assume_aligned(nonce, __alignof__(uint64_t)), BLOCK_BYTES);
        encrypt_block(state, keystream);
        xor_block(block, keystream);
        for (uint8_t i = BLOCK_BYTES; i > 0 && ++nonce[--i] == 0;) {
        }
    }
}
