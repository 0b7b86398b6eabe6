// The jobs, by sealcrypto. A failure shows as a wrong output.
#include "bench.h"
#include "sc_aes.h"
#include "sc_chacha20.h"
#include "sc_mlkem.h"
#include "sc_p521.h"
#include "sc_sha256.h"
#include "sc_x25519.h"

static sc_aes_gcm_key prepared;

#define AES_JOBS(bits)                                                                             \
    void job_aes##bits##_ctr(void) {                                                               \
        sc_aes_ctr(output, key, bits / 8, iv, message, sizeof message);                            \
    }                                                                                              \
    void prepare_aes##bits##_gcm_keyed(void) {                                                     \
        sc_aes_gcm_prepare(&prepared, key, bits / 8);                                              \
    }                                                                                              \
    void job_aes##bits##_gcm_keyed(void) {                                                         \
        sc_aes_gcm_encrypt(output, &prepared, nonce, message, sizeof message, ad, sizeof ad);      \
    }                                                                                              \
    void job_aes##bits##_gcm(void) {                                                               \
        prepare_aes##bits##_gcm_keyed();                                                           \
        job_aes##bits##_gcm_keyed();                                                               \
    }

AES_JOBS(128)
AES_JOBS(192)
AES_JOBS(256)

void job_chacha20(void) {
    sc_chacha20(output, key, iv, message, sizeof message);
}

void job_chacha20_poly1305(void) {
    sc_chacha20_poly1305_encrypt(output, key, nonce, message, sizeof message, ad, sizeof ad);
}

void job_sha256(void) {
    sc_sha256(output, message, sizeof message);
}

void job_x25519_keygen(void) {
    sc_x25519_public(output, x25519_private);
}

void job_x25519_shared(void) {
    sc_x25519(output, x25519_private, x25519_peer);
}

void job_p521_keygen(void) {
    sc_p521_public(output, p521_private);
}

void job_p521_shared(void) {
    sc_p521(output, p521_private, p521_peer);
}

static sc_mlkem768_key mlkem_key;

void prepare_mlkem768_decapsulate(void) {
    sc_mlkem768_generate(&mlkem_key, mlkem_seed);
}

void job_mlkem768_keygen(void) {
    sc_mlkem768_generate(&mlkem_key, mlkem_seed);
    for (volatile size_t i = 0; i < sizeof output; i++) {
        output[i] = mlkem_key.public_key[i];
    }
}

void job_mlkem768_decapsulate(void) {
    sc_mlkem768_decapsulate(output, &mlkem_key, mlkem_ciphertext);
}
