// The jobs, by BearSSL. variants.csv chooses the implementations that the macros name.
#include <string.h>

#include "bearssl.h"
#include "bench.h"

#define JOIN(first, second) first##second
#define NAME(first, second) JOIN(first, second)

// What a variant leaves unnamed is compiled, and then dropped by the linker.
#ifndef AES
#define AES br_aes_ct
#endif
#ifndef GHASH
#define GHASH br_ghash_ctmul
#endif
#ifndef POLY1305
#define POLY1305 br_poly1305_ctmul_run
#endif
#ifndef X25519
#define X25519 br_ec_c25519_m31
#endif
#ifndef P521
#define P521 br_ec_prime_i31
#endif

static NAME(AES, _ctr_keys) aes;
static br_gcm_context gcm;

static void gcm_seal(void) {
    br_gcm_reset(&gcm, nonce, sizeof nonce);
    br_gcm_aad_inject(&gcm, ad, sizeof ad);
    br_gcm_flip(&gcm);
    br_gcm_run(&gcm, 1, output, sizeof message);
    br_gcm_get_tag(&gcm, output + sizeof message);
}

#define AES_JOBS(bits)                                                                             \
    void job_aes##bits##_ctr(void) {                                                               \
        NAME(AES, _ctr_init)(&aes, key, bits / 8);                                                 \
        NAME(AES, _ctr_run)(&aes, iv, 0, output, sizeof message);                                  \
    }                                                                                              \
    void prepare_aes##bits##_gcm_keyed(void) {                                                     \
        NAME(AES, _ctr_init)(&aes, key, bits / 8);                                                 \
        br_gcm_init(&gcm, &aes.vtable, GHASH);                                                     \
    }                                                                                              \
    void job_aes##bits##_gcm_keyed(void) {                                                         \
        gcm_seal();                                                                                \
    }                                                                                              \
    void job_aes##bits##_gcm(void) {                                                               \
        prepare_aes##bits##_gcm_keyed();                                                           \
        gcm_seal();                                                                                \
    }

AES_JOBS(128)
AES_JOBS(192)
AES_JOBS(256)

void job_chacha20(void) {
    br_chacha20_ct_run(key, iv + 4, 0, output, sizeof message);
}

void job_chacha20_poly1305(void) {
    POLY1305(key, nonce, output, sizeof message, ad, sizeof ad, output + sizeof message,
             br_chacha20_ct_run, 1);
}

void job_sha256(void) {
    static br_sha256_context hash;
    br_sha256_init(&hash);
    br_sha256_update(&hash, message, sizeof message);
    br_sha256_out(&hash, output);
}

void job_x25519_keygen(void) {
    X25519.mulgen(output, x25519_private, 32, BR_EC_curve25519);
}

void job_x25519_shared(void) {
    X25519.mul(memcpy(output, x25519_peer, 32), 32, x25519_private, 32, BR_EC_curve25519);
}

void job_p521_keygen(void) {
    P521.mulgen(output, p521_private, 66, BR_EC_secp521r1);
}

void job_p521_shared(void) {
    static uint8_t point[133];
    P521.mul(memcpy(point, p521_peer, 133), 133, p521_private, 66, BR_EC_secp521r1);
    memcpy(output, point + 1, 66);
}
