// host/sealcrypto/_selftest.py has the same inputs and answers. Every input is a prefix of one
// pattern, and an answer is the start of the SHA-256 of a primitive's outputs.
#include "sc_selftest.h"

#include "bytes.h"
#include "sc_aes.h"
#include "sc_chacha20.h"
#include "sc_hkdf.h"
#include "sc_hmac.h"
#include "sc_mlkem.h"
#include "sc_p521.h"
#include "sc_x25519.h"

#define PATTERN_BYTES 80
#define AD_BYTES 9
#define SEALED_BYTES (PATTERN_BYTES + SC_TAG_BYTES)
#define CIPHER_BYTES (PATTERN_BYTES + SEALED_BYTES + PATTERN_BYTES) // stream, sealed, opened

typedef struct {
    uint32_t prefix[4]; // big-endian words
} answer;

static const answer sha256_answer = {{0x355327bb, 0x4fecea1a, 0x3e7211bb, 0x0a8fa069}};
static const answer hkdf_answer = {{0xda3a047a, 0x78460d98, 0xc33d353c, 0x70d1a384}};
static const answer chacha20_answer = {{0xc96403af, 0x6c66f1ad, 0x109df605, 0xc5f2f2d5}};
static const answer aes_answer = {{0x51612a4a, 0xe6c728be, 0x55529ac4, 0x4ed49795}};
static const answer x25519_answer = {{0x52c5cb7c, 0xa2f7ff4a, 0x931507a9, 0xe6c16122}};
static const answer p521_answer = {{0xbb60ca39, 0x8717f5e9, 0xe58165bf, 0x48ddd559}};
static const answer mlkem_answer = {{0x81cca141, 0xfd3d066a, 0xffffb424, 0x5167f80f}};

static bool matches(const answer *expected, const uint8_t *output, size_t length) {
    uint8_t digest[SC_SHA256_BYTES];
    uint32_t words[4];
    if (sc_sha256(digest, output, length) != SC_OK) {
        return false;
    }
    sc_load_words(words, digest, 4);
    for (size_t i = 0; i < 4; i++) {
        if (sc_swap_bytes(words[i]) != expected->prefix[i]) {
            return false;
        }
    }
    return true;
}

// The checks are not inlined, so that their buffers never share the stack with a curve's.
static SC_KERNEL bool check_hkdf(const uint8_t *pattern) {
    uint8_t output[SC_SHA256_BYTES + PATTERN_BYTES];
    return sc_hmac_sha256(output, pattern, PATTERN_BYTES, pattern, PATTERN_BYTES) == SC_OK &&
           sc_hkdf_sha256(output + SC_SHA256_BYTES, PATTERN_BYTES, pattern, 16, pattern, 32,
                          pattern, PATTERN_BYTES) == SC_OK &&
           matches(&hkdf_answer, output, sizeof output);
}

static SC_KERNEL bool check_chacha20(const uint8_t *pattern) {
    uint8_t output[CIPHER_BYTES];
    uint8_t *sealed = output + PATTERN_BYTES;
    return sc_chacha20(output, pattern, pattern, pattern, PATTERN_BYTES) == SC_OK &&
           sc_chacha20_poly1305_encrypt(sealed, pattern, pattern, pattern, PATTERN_BYTES, pattern,
                                        AD_BYTES) == SC_OK &&
           sc_chacha20_poly1305_decrypt(sealed + SEALED_BYTES, pattern, pattern, sealed,
                                        SEALED_BYTES, pattern, AD_BYTES) == SC_OK &&
           matches(&chacha20_answer, output, sizeof output);
}

static bool run_aes(uint8_t output[CIPHER_BYTES], const uint8_t *pattern, size_t key_length) {
    sc_aes_gcm_key key;
    uint8_t *sealed = output + PATTERN_BYTES;
    return sc_aes_ctr(output, pattern, key_length, pattern, pattern, PATTERN_BYTES) == SC_OK &&
           sc_aes_gcm_prepare(&key, pattern, key_length) == SC_OK &&
           sc_aes_gcm_encrypt(sealed, &key, pattern, pattern, PATTERN_BYTES, pattern, AD_BYTES) ==
               SC_OK &&
           sc_aes_gcm_decrypt(sealed + SEALED_BYTES, &key, pattern, sealed, SEALED_BYTES, pattern,
                              AD_BYTES) == SC_OK;
}

static SC_KERNEL bool check_aes(const uint8_t *pattern) {
    uint8_t output[3 * CIPHER_BYTES];
    return run_aes(output, pattern, 16) && run_aes(output + CIPHER_BYTES, pattern, 24) &&
           run_aes(output + 2 * CIPHER_BYTES, pattern, 32) &&
           matches(&aes_answer, output, sizeof output);
}

static SC_KERNEL bool check_x25519(const uint8_t *pattern) {
    uint8_t output[2 * SC_X25519_BYTES];
    return sc_x25519_public(output, pattern) == SC_OK &&
           sc_x25519(output + SC_X25519_BYTES, pattern, output) == SC_OK &&
           matches(&x25519_answer, output, sizeof output);
}

static SC_KERNEL bool check_p521(const uint8_t *pattern) {
    uint8_t output[SC_P521_POINT_BYTES + SC_P521_BYTES];
    return sc_p521_public(output, pattern) == SC_OK &&
           sc_p521(output + SC_P521_POINT_BYTES, pattern, output) == SC_OK &&
           matches(&p521_answer, output, sizeof output);
}

// The public key stands in for a ciphertext, since the ESP8266's stack has no room for both.
static SC_KERNEL bool check_mlkem(const uint8_t *pattern) {
    sc_mlkem768_key key;
    sc_mlkem768_generate(&key, pattern);
    sc_mlkem768_decapsulate(key.public_key, &key, key.public_key);
    return matches(&mlkem_answer, key.public_key, sizeof key.public_key);
}

const char *sc_selftest(void) {
    uint8_t pattern[PATTERN_BYTES];
    for (size_t i = 0; i < PATTERN_BYTES; i++) {
        pattern[i] = (uint8_t)(i + 1);
    }
    if (!matches(&sha256_answer, pattern, PATTERN_BYTES)) {
        return "sha256";
    }
    if (!check_hkdf(pattern)) {
        return "hkdf";
    }
    if (!check_chacha20(pattern)) {
        return "chacha20";
    }
    if (!check_aes(pattern)) {
        return "aes";
    }
    if (!check_x25519(pattern)) {
        return "x25519";
    }
    if (!check_p521(pattern)) {
        return "p521";
    }
    return check_mlkem(pattern) ? NULL : "mlkem768";
}
