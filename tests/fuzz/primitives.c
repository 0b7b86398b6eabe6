// A libFuzzer target for sealcrypto and lwcrypto. The first bytes choose what runs.
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "lw_catalogue.h"
#include "sc_aes.h"
#include "sc_chacha20.h"
#include "sc_hkdf.h"
#include "sc_hmac.h"
#include "sc_p521.h"
#include "sc_x25519.h"

void sc_watchdog_hook(void) {}

static const uint8_t *unread;
static size_t unread_bytes;
static void *blocks[16];
static size_t block_count;

// Each buffer is a block of its own, so that AddressSanitizer sees an overrun of one byte.
static uint8_t *room(size_t length) {
    return blocks[block_count++] = calloc(length, 1);
}

static uint8_t take_byte(void) {
    return unread_bytes ? (unread_bytes--, *unread++) : 0;
}

// Past the input's end, it gives zeros.
static uint8_t *take(size_t length) {
    uint8_t *bytes = room(length);
    for (size_t i = 0; i < length; i++) {
        bytes[i] = take_byte();
    }
    return bytes;
}

static uint8_t *copy(const uint8_t *bytes, size_t length) {
    return memcpy(room(length), bytes, length);
}

static void hashes(void) {
    const size_t key_bytes = take_byte(), wanted = 40u * take_byte(), length = unread_bytes;
    const uint8_t *data = take(length), *key = take(key_bytes);
    assert(sc_sha256(room(SC_SHA256_BYTES), data, length) == SC_OK);
    assert(sc_hmac_sha256(room(SC_SHA256_BYTES), key, key_bytes, data, length) == SC_OK);
    const sc_status status =
        sc_hkdf_sha256(room(wanted), wanted, key, key_bytes, data, length, data, length);
    assert((status == SC_OK) == (wanted <= SC_HKDF_MAX_BYTES));
}

static void streams(void) {
    const size_t key_bytes = 16 + 8 * (take_byte() % 3);
    const uint8_t *key = take(32), *iv = take(16);
    const size_t length = unread_bytes;
    uint8_t *data = take(length), *out = room(length);
    sc_chacha20(out, key, iv, data, length);
    sc_aes_ctr(out, key, key_bytes, iv, out, length);
    sc_chacha20(out, key, iv, out, length);
    sc_aes_ctr(out, key, key_bytes, iv, out, length);
    assert(memcmp(out, data, length) == 0);
}

#define ROUND_TRIP(aead, key)                                                                      \
    assert(aead##_encrypt(sealed, key, nonce, data, length, ad, ad_bytes) == SC_OK);               \
    assert(aead##_decrypt(opened, key, nonce, sealed, sealed_bytes, ad, ad_bytes) == SC_OK);       \
    assert(memcmp(opened, data, length) == 0);                                                     \
    sealed[spoilt % sealed_bytes] ^= 1;                                                            \
    assert(aead##_decrypt(opened, key, nonce, sealed, sealed_bytes, ad, ad_bytes) == SC_BAD_TAG);  \
    assert(aead##_decrypt(opened, key, nonce, data, length, ad, ad_bytes) == SC_BAD_TAG)

static void aeads(void) {
    const size_t key_bytes = take_byte() % 33, ad_bytes = take_byte(), spoilt = take_byte();
    const uint8_t *key = take(32), *nonce = take(SC_NONCE_BYTES), *ad = take(ad_bytes);
    const size_t length = unread_bytes, sealed_bytes = length + SC_TAG_BYTES;
    uint8_t *data = take(length), *sealed = room(sealed_bytes), *opened = room(length);
    ROUND_TRIP(sc_chacha20_poly1305, key);
    sc_aes_gcm_key prepared;
    if (sc_aes_gcm_prepare(&prepared, key, key_bytes) == SC_OK) {
        ROUND_TRIP(sc_aes_gcm, &prepared);
    }
}

#define AGREE(curve, private_bytes, public_bytes)                                                  \
    const uint8_t *ours = take(private_bytes), *theirs = take(private_bytes);                      \
    uint8_t *our_point = room(public_bytes), *their_point = room(public_bytes);                    \
    uint8_t *one = room(private_bytes), *other = room(private_bytes);                              \
    curve(one, ours, take(public_bytes));                                                          \
    if (curve##_public(our_point, ours) == SC_OK &&                                                \
        curve##_public(their_point, theirs) == SC_OK) {                                            \
        assert(curve(one, ours, their_point) == SC_OK &&                                           \
               curve(other, theirs, our_point) == SC_OK);                                          \
        assert(memcmp(one, other, private_bytes) == 0);                                            \
    }

static void x25519(void) {
    AGREE(sc_x25519, SC_X25519_BYTES, SC_X25519_BYTES)
}

static void p521(void) {
    AGREE(sc_p521, SC_P521_BYTES, SC_P521_POINT_BYTES)
}

static void lightweight_block(const lw_block_cipher *cipher) {
    uint8_t *schedule = room(cipher->schedule_bytes);
    cipher->setup(schedule, take(cipher->key_bytes));
    uint8_t *data = take(cipher->block_bytes), *block = copy(data, cipher->block_bytes);
    cipher->encrypt(schedule, block);
    if (cipher->invert) {
        cipher->invert(schedule);
    }
    cipher->decrypt(schedule, block);
    assert(memcmp(block, data, cipher->block_bytes) == 0);
}

static void lightweight_stream(const lw_stream_cipher *cipher) {
    const size_t cut = take_byte();
    const uint8_t *key = take(cipher->key_bytes), *nonce = take(cipher->nonce_bytes);
    const size_t length = unread_bytes, first = cut % (length + 1);
    uint8_t *data = take(length), *text = copy(data, length), *state = room(cipher->state_bytes);
    cipher->start(state, key, nonce);
    cipher->apply(state, text, length);
    cipher->start(state, key, nonce);
    cipher->apply(state, text, first);
    cipher->apply(state, text + first, length - first);
    assert(memcmp(text, data, length) == 0);
}

static void lightweight_digest(const lw_digest *digest) {
    const size_t key_bytes = take_byte(), cut = take_byte();
    if (key_bytes < digest->least_key_bytes || key_bytes > digest->most_key_bytes) {
        return;
    }
    const uint8_t *key = take(key_bytes);
    const size_t length = unread_bytes;
    const uint8_t *data = take(length);
    uint8_t *state = room(digest->state_bytes), *results[2];
    for (size_t pass = 0; pass < 2; pass++) {
        const size_t first = pass * (cut % (length + 1));
        digest->start(state, key, key_bytes);
        digest->update(state, data, first);
        digest->update(state, data + first, length - first);
        digest->finish(state, results[pass] = room(digest->digest_bytes));
    }
    assert(memcmp(results[0], results[1], digest->digest_bytes) == 0);
}

static void lightweight_aead(const lw_algorithm *row) {
    const size_t any_bytes = take_byte() % 65;
    const size_t key_bytes = row->cipher ? row->cipher->key_bytes : any_bytes;
    lw_message message = {.tag_bytes = take_byte() % 33, .ad_bytes = take_byte()};
    message.nonce_bytes = take_byte() % 65;
    const uint8_t *secret = take(key_bytes);
    if (lw_aead_check(row, secret, key_bytes, message.tag_bytes)) {
        return;
    }
    lw_aead_key key;
    lw_aead_start(row, &key, room(lw_aead_memory_bytes(row, key_bytes)), secret, key_bytes);
    message.nonce = take(message.nonce_bytes);
    message.ad = take(message.ad_bytes);
    message.tag = room(message.tag_bytes);
    const uint8_t *data = take(message.data_bytes = unread_bytes);
    message.data = copy(data, message.data_bytes);
    if (!row->aead->check_message(&key, &message)) {
        row->aead->seal(&key, &message);
        assert(lw_aead_open(row->aead, &key, &message));
        assert(memcmp(message.data, data, message.data_bytes) == 0);
    }
}

static void lightweight(void) {
    const lw_algorithm *row = &lw_catalogue[take_byte() % lw_catalogue_rows];
    if (row->kind == LW_BLOCK_KIND) {
        lightweight_block(row->cipher);
    } else if (row->kind == LW_STREAM_KIND) {
        lightweight_stream(row->stream);
    } else if (row->kind == LW_DIGEST_KIND) {
        lightweight_digest(row->digest);
    } else {
        lightweight_aead(row);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t length) {
    // The curves take thousands of times as long as the rest, so they get few of the choices.
    static void (*const quick[])(void) = {hashes, streams, aeads, lightweight};
    unread = input;
    unread_bytes = length;
    const uint8_t choice = take_byte();
    (choice == 255 ? p521 : choice == 254 ? x25519 : quick[choice % 4])();
    while (block_count) {
        free(blocks[--block_count]);
    }
    return 0;
}
