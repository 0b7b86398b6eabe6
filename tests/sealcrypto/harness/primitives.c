// The public C interface as commands, with the names and argument order of driver.py.
#include "protocol.h"

#include <string.h>

#include "../mlkem/mlkem_internal.h"
#include "sc_aes.h"
#include "sc_chacha20.h"
#include "sc_hkdf.h"
#include "sc_hmac.h"
#include "sc_mlkem.h"
#include "sc_p521.h"
#include "sc_selftest.h"
#include "sc_x25519.h"

// The headers allow NULL for an empty buffer, which UBSan then follows into memcpy and the like.
#define SPAN(buffer) ((buffer).length ? (buffer).bytes : NULL), (buffer).length

void sc_watchdog_hook(void) {}

static sc_status sha256(const buffer *in) {
    return sc_sha256(result(SC_SHA256_BYTES), SPAN(in[0]));
}

static sc_status hmac_sha256(const buffer *in) {
    return sc_hmac_sha256(result(SC_SHA256_BYTES), SPAN(in[0]), SPAN(in[1]));
}

static sc_status hkdf_sha256(const buffer *in) {
    const size_t length = (size_t)integer(in[3]);
    return sc_hkdf_sha256(result(length), length, SPAN(in[0]), SPAN(in[1]), SPAN(in[2]));
}

static sc_status aes_ctr(const buffer *in) {
    return sc_aes_ctr(result(in[2].length), SPAN(in[0]), in[1].bytes, SPAN(in[2]));
}

static sc_status chacha20(const buffer *in) {
    return sc_chacha20(result(in[2].length), in[0].bytes, in[1].bytes, SPAN(in[2]));
}

// The AEADs take (key, nonce, data, associated data).
static uint8_t *room_to_encrypt(buffer data) {
    return result(data.length + SC_TAG_BYTES);
}

static uint8_t *room_to_decrypt(buffer data) {
    return result(data.length < SC_TAG_BYTES ? 0 : data.length - SC_TAG_BYTES);
}

#define AEAD_COMMANDS(direction)                                                                   \
    static sc_status ChaCha20Poly1305_##direction(const buffer *in) {                              \
        return sc_chacha20_poly1305_##direction(room_to_##direction(in[2]), in[0].bytes,           \
                                                in[1].bytes, SPAN(in[2]), SPAN(in[3]));            \
    }                                                                                              \
    static sc_status AESGCM_##direction(const buffer *in) {                                        \
        sc_aes_gcm_key key;                                                                        \
        sc_status status = sc_aes_gcm_prepare(&key, SPAN(in[0]));                                  \
        return status != SC_OK ? status                                                            \
                               : sc_aes_gcm_##direction(room_to_##direction(in[2]), &key,          \
                                                        in[1].bytes, SPAN(in[2]), SPAN(in[3]));    \
    }

AEAD_COMMANDS(encrypt)
AEAD_COMMANDS(decrypt)

static sc_status x25519_public(const buffer *in) {
    return sc_x25519_public(result(SC_X25519_BYTES), in[0].bytes);
}

static sc_status x25519(const buffer *in) {
    return sc_x25519(result(SC_X25519_BYTES), in[0].bytes, in[1].bytes);
}

static sc_status p521_public(const buffer *in) {
    return sc_p521_public(result(SC_P521_POINT_BYTES), in[0].bytes);
}

static sc_status p521(const buffer *in) {
    return sc_p521(result(SC_P521_BYTES), in[0].bytes, in[1].bytes);
}

static sc_mlkem768_key mlkem_key;

static sc_status MLKEM768_public_key(const buffer *in) {
    sc_mlkem768_generate(&mlkem_key, in[0].bytes);
    memcpy(result(SC_MLKEM768_PUBLIC_BYTES), mlkem_key.public_key, SC_MLKEM768_PUBLIC_BYTES);
    return SC_OK;
}

static sc_status MLKEM768_decapsulate(const buffer *in) {
    sc_mlkem768_generate(&mlkem_key, in[0].bytes);
    sc_mlkem768_decapsulate(result(SC_MLKEM768_SECRET_BYTES), &mlkem_key, in[1].bytes);
    return SC_OK;
}

// Gives the secret, and then the ciphertext.
static sc_status mlkem768_encapsulate(const buffer *in) {
    uint8_t *out = result(SC_MLKEM768_SECRET_BYTES + SC_MLKEM768_CIPHERTEXT_BYTES);
    return sc_mlkem768_encapsulate(out, out + SC_MLKEM768_SECRET_BYTES, in[0].bytes, in[1].bytes);
}

// Takes the matrix's seed, the noise's, and a ciphertext. So secrets vary under one matrix.
static sc_status mlkem768_with_noise(const buffer *in) {
    memcpy(mlkem_key.public_key + SC_MLKEM768_PUBLIC_BYTES - 32, in[0].bytes, 32);
    memcpy(mlkem_key.noise_seed, in[1].bytes, 32);
    sc_mlkem768_expand(&mlkem_key);
    sc_mlkem768_decapsulate(result(SC_MLKEM768_SECRET_BYTES), &mlkem_key, in[2].bytes);
    return SC_OK;
}

static sc_status selftest(const buffer *in) {
    (void)in;
    *result(1) = sc_selftest() == NULL;
    return SC_OK;
}

const command commands[] = {
    COMMAND(sha256),
    COMMAND(hmac_sha256),
    COMMAND(hkdf_sha256),
    COMMAND(aes_ctr),
    COMMAND(chacha20),
    COMMAND(ChaCha20Poly1305_encrypt),
    COMMAND(ChaCha20Poly1305_decrypt),
    COMMAND(AESGCM_encrypt),
    COMMAND(AESGCM_decrypt),
    COMMAND(x25519_public),
    COMMAND(x25519),
    COMMAND(p521_public),
    COMMAND(p521),
    COMMAND(MLKEM768_public_key),
    COMMAND(MLKEM768_decapsulate),
    COMMAND(mlkem768_encapsulate),
    COMMAND(mlkem768_with_noise),
    COMMAND(selftest),
    {NULL, NULL},
};
