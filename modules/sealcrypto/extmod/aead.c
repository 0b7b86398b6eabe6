// The ChaCha20Poly1305 and AESGCM objects.
#include "binding.h"

#include <string.h>

#include "sc_aes.h"
#include "sc_chacha20.h"

#define INTO_ARGUMENTS 5

typedef struct {
    bool encrypt;
    uint8_t *output;
    const uint8_t *nonce;
    mp_buffer_info_t data, ad;
} request;

// An object points to its own cipher's code, so a part of the loadable module links no other.
typedef struct aead_obj {
    mp_obj_base_t base;
    sc_status (*run)(const struct aead_obj *self, const request *asked); // NULL once wiped
    size_t key_bytes;                                                    // which follow this
} aead_obj;

typedef struct {
    aead_obj aead;
    uint8_t key[SC_CHACHA20_KEY_BYTES];
} chacha20_poly1305_obj;

typedef struct {
    aead_obj aead;
    sc_aes_gcm_key key;
} aes_gcm_obj;

static sc_status run_chacha20_poly1305(const aead_obj *self, const request *asked) {
    return (asked->encrypt ? sc_chacha20_poly1305_encrypt : sc_chacha20_poly1305_decrypt)(
        asked->output, ((const chacha20_poly1305_obj *)self)->key, asked->nonce, asked->data.buf,
        asked->data.len, asked->ad.buf, asked->ad.len);
}

static sc_status run_aes_gcm(const aead_obj *self, const request *asked) {
    return (asked->encrypt ? sc_aes_gcm_encrypt : sc_aes_gcm_decrypt)(
        asked->output, &((const aes_gcm_obj *)self)->key, asked->nonce, asked->data.buf,
        asked->data.len, asked->ad.buf, asked->ad.len);
}

mp_obj_t sealcrypto_chacha20_poly1305_make_new(const mp_obj_type_t *type, size_t n_args,
                                               size_t n_kw, const mp_obj_t *args) {
    mp_arg_check_num(n_args, n_kw, 1, 1, false);
    const uint8_t *key = sealcrypto_read_exactly(args[0], SC_CHACHA20_KEY_BYTES, "key");
    chacha20_poly1305_obj *self = mp_obj_malloc_with_finaliser(chacha20_poly1305_obj, type);
    self->aead.run = run_chacha20_poly1305;
    self->aead.key_bytes = sizeof *self - sizeof self->aead;
    memcpy(self->key, key, sizeof self->key);
    return MP_OBJ_FROM_PTR(self);
}

mp_obj_t sealcrypto_aes_gcm_make_new(const mp_obj_type_t *type, size_t n_args, size_t n_kw,
                                     const mp_obj_t *args) {
    mp_arg_check_num(n_args, n_kw, 1, 1, false);
    mp_buffer_info_t key = sealcrypto_read_aes_key(args[0]);
    aes_gcm_obj *self = mp_obj_malloc_with_finaliser(aes_gcm_obj, type);
    self->aead.run = run_aes_gcm;
    self->aead.key_bytes = sizeof *self - sizeof self->aead;
    sealcrypto_check(sc_aes_gcm_prepare(&self->key, key.buf, key.len));
    return MP_OBJ_FROM_PTR(self);
}

mp_obj_t sealcrypto_aead_del(mp_obj_t self_in) {
    aead_obj *self = MP_OBJ_TO_PTR(self_in);
    sc_wipe(self + 1, self->key_bytes);
    self->run = NULL;
    return mp_const_none;
}

static mp_obj_t transform(size_t n_args, const mp_obj_t *args, bool encrypt) {
    const aead_obj *self = MP_OBJ_TO_PTR(args[0]);
    if (!self->run) { // Python code can call __del__, and zero must never serve as a key
        mp_raise_ValueError(MP_ERROR_TEXT("key was wiped"));
    }
    request asked;
    asked.encrypt = encrypt;
    asked.nonce = sealcrypto_read_exactly(args[1], SC_NONCE_BYTES, "nonce");
    asked.data = sealcrypto_read(args[2]);
    asked.ad = sealcrypto_read_optional(args[3]);

    size_t given = asked.data.len;
    size_t length = encrypt ? given + SC_TAG_BYTES : MAX(given, SC_TAG_BYTES) - SC_TAG_BYTES;
    mp_obj_t result;
    if (n_args == INTO_ARGUMENTS) {
        asked.output = sealcrypto_writable(args[4], length);
        result = mp_obj_new_int_from_uint(length);
    } else {
        result = sealcrypto_new_bytes(length, &asked.output);
    }
    sealcrypto_check(self->run(self, &asked));
    return result;
}

mp_obj_t sealcrypto_aead_encrypt(size_t n_args, const mp_obj_t *args) {
    return transform(n_args, args, true);
}

mp_obj_t sealcrypto_aead_decrypt(size_t n_args, const mp_obj_t *args) {
    return transform(n_args, args, false);
}
