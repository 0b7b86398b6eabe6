// The MLKEM768 object, and encapsulation.
#include "binding.h"

#include <string.h>

#include "sc_mlkem.h"

typedef struct {
    mp_obj_base_t base;
    bool is_wiped;
    sc_mlkem768_key key;
} mlkem_obj;

mp_obj_t sealcrypto_mlkem_renew(mp_obj_t self_in, mp_obj_t seed) {
    mlkem_obj *self = MP_OBJ_TO_PTR(self_in);
    sc_mlkem768_generate(&self->key, sealcrypto_read_exactly(seed, SC_MLKEM768_SEED_BYTES, "seed"));
    self->is_wiped = false;
    return mp_const_none;
}

mp_obj_t sealcrypto_mlkem_make_new(const mp_obj_type_t *type, size_t n_args, size_t n_kw,
                                   const mp_obj_t *args) {
    mp_arg_check_num(n_args, n_kw, 1, 1, false);
    mp_obj_t self = MP_OBJ_FROM_PTR(mp_obj_malloc_with_finaliser(mlkem_obj, type));
    sealcrypto_mlkem_renew(self, args[0]);
    return self;
}

static const sc_mlkem768_key *key_of(mp_obj_t self_in) {
    const mlkem_obj *self = MP_OBJ_TO_PTR(self_in);
    if (self->is_wiped) {
        mp_raise_ValueError(MP_ERROR_TEXT("key was wiped"));
    }
    return &self->key;
}

mp_obj_t sealcrypto_mlkem_del(mp_obj_t self_in) {
    mlkem_obj *self = MP_OBJ_TO_PTR(self_in);
    sc_wipe(&self->key, sizeof self->key);
    self->is_wiped = true;
    return mp_const_none;
}

mp_obj_t sealcrypto_mlkem_public_key(mp_obj_t self) {
    const sc_mlkem768_key *key = key_of(self);
    uint8_t *contents;
    mp_obj_t result = sealcrypto_new_bytes(SC_MLKEM768_PUBLIC_BYTES, &contents);
    memcpy(contents, key->public_key, SC_MLKEM768_PUBLIC_BYTES);
    return result;
}

mp_obj_t sealcrypto_mlkem_public_key_into(mp_obj_t self, mp_obj_t buf) {
    const sc_mlkem768_key *key = key_of(self);
    memcpy(sealcrypto_writable(buf, SC_MLKEM768_PUBLIC_BYTES), key->public_key,
           SC_MLKEM768_PUBLIC_BYTES);
    return MP_OBJ_NEW_SMALL_INT(SC_MLKEM768_PUBLIC_BYTES);
}

mp_obj_t sealcrypto_mlkem_decapsulate(mp_obj_t self, mp_obj_t ciphertext_in) {
    const sc_mlkem768_key *key = key_of(self);
    const uint8_t *ciphertext =
        sealcrypto_read_exactly(ciphertext_in, SC_MLKEM768_CIPHERTEXT_BYTES, "ciphertext");
    uint8_t *secret;
    mp_obj_t result = sealcrypto_new_bytes(SC_MLKEM768_SECRET_BYTES, &secret);
    sc_mlkem768_decapsulate(secret, key, ciphertext);
    return result;
}

mp_obj_t sealcrypto_mlkem768_encapsulate(mp_obj_t public_in) {
    // First, since it runs Python, which could resize a buffer.
    mp_obj_t drawn = sealcrypto_draw(SC_MLKEM768_SECRET_BYTES);
    const uint8_t *public_key =
        sealcrypto_read_exactly(public_in, SC_MLKEM768_PUBLIC_BYTES, "public");
    const uint8_t *random = sealcrypto_read_exactly(drawn, SC_MLKEM768_SECRET_BYTES, "random");
    uint8_t *secret, *ciphertext;
    const mp_obj_t pair[] = {sealcrypto_new_bytes(SC_MLKEM768_SECRET_BYTES, &secret),
                             sealcrypto_new_bytes(SC_MLKEM768_CIPHERTEXT_BYTES, &ciphertext)};
    if (sc_mlkem768_encapsulate(secret, ciphertext, public_key, random) != SC_OK) {
        mp_raise_ValueError(MP_ERROR_TEXT("public is not a valid key"));
    }
    return mp_obj_new_tuple(2, pair);
}
