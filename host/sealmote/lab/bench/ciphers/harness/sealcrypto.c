// One of sealcrypto's ciphers, chosen by a macro. Only AES-GCM sets up a key apart from using it.
#include "harness.h"
#include "sc_aes.h"
#include "sc_chacha20.h"

#if defined(AES_GCM)
#define STATE_BYTES sizeof(sc_aes_gcm_key)
#define AEAD(direction, length)                                                                    \
    sc_aes_gcm_##direction(data, (void *)state, nonce, data, length, ad, ad_bytes)
#elif defined(CHACHA20_POLY1305)
#define STATE_BYTES 0
#define AEAD(direction, length)                                                                    \
    sc_chacha20_poly1305_##direction(data, key, nonce, data, length, ad, ad_bytes)
#endif

void sc_watchdog_hook(void) {}

void step_init(void) {
#ifdef AES_GCM
    sc_aes_gcm_prepare((void *)state, key, key_bytes);
#endif
}

#ifdef AEAD
size_t state_bytes(void) {
    nonce_bytes = SC_NONCE_BYTES, tag_bytes = SC_TAG_BYTES;
    return STATE_BYTES;
}

void step_encrypt(void) {
    AEAD(encrypt, data_bytes);
}

void step_decrypt(void) {
    verdict = AEAD(decrypt, data_bytes + SC_TAG_BYTES) == SC_OK;
}
#else
size_t state_bytes(void) {
    nonce_bytes = SC_AES_BLOCK_BYTES, tag_bytes = 0;
    return 0;
}

void step_encrypt(void) {
#ifdef AES_CTR
    sc_aes_ctr(data, key, key_bytes, nonce, data, data_bytes);
#else
    sc_chacha20(data, key, nonce, data, data_bytes);
#endif
}

void step_decrypt(void) __attribute__((alias("step_encrypt")));
#endif
