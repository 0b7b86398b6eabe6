// What the binding's files share. Only module.c is tied to being built into the firmware: the rest
// keeps to calls that py/dynruntime.h also has, or that loadable/runtime.h supplies.
//
// host/sealcrypto is the specification: its results, messages and order of checks hold here.
#ifndef SEALCRYPTO_BINDING_H
#define SEALCRYPTO_BINDING_H

#include "py/runtime.h"

#if MICROPY_ENABLE_DYNRUNTIME
#include "../loadable/runtime.h"
#else
extern const mp_obj_type_t sealcrypto_InvalidTag_type; // defined by module.c
#endif

#include "sc_aead.h"

// arguments.c. Each raises if the object is not such a buffer.
mp_buffer_info_t sealcrypto_read(mp_obj_t object);
mp_buffer_info_t sealcrypto_read_optional(mp_obj_t object); // None is empty
mp_buffer_info_t sealcrypto_read_aes_key(mp_obj_t object);
const uint8_t *sealcrypto_read_exactly(mp_obj_t object, size_t length, const char *name);
uint8_t *sealcrypto_writable(mp_obj_t object, size_t length);
// Makes a bytes object of `length` bytes, for the caller to fill in through `contents`.
mp_obj_t sealcrypto_new_bytes(size_t length, uint8_t **contents);
// Raises the exception for any status but SC_OK.
void sealcrypto_check(sc_status status);

// aead.c. Both types have the same methods.
mp_obj_t sealcrypto_chacha20_poly1305_make_new(const mp_obj_type_t *type, size_t n_args,
                                               size_t n_kw, const mp_obj_t *args);
mp_obj_t sealcrypto_aes_gcm_make_new(const mp_obj_type_t *type, size_t n_args, size_t n_kw,
                                     const mp_obj_t *args);
// `args` is self, nonce, data, ad, and then buf for the _into forms.
mp_obj_t sealcrypto_aead_encrypt(size_t n_args, const mp_obj_t *args);
mp_obj_t sealcrypto_aead_decrypt(size_t n_args, const mp_obj_t *args);
mp_obj_t sealcrypto_aead_del(mp_obj_t self);

// functions.c
mp_obj_t sealcrypto_aes_ctr(mp_obj_t key, mp_obj_t iv, mp_obj_t data);
mp_obj_t sealcrypto_chacha20(mp_obj_t key, mp_obj_t iv, mp_obj_t data);
mp_obj_t sealcrypto_sha256(mp_obj_t data);
mp_obj_t sealcrypto_hmac_sha256(mp_obj_t key, mp_obj_t data);
mp_obj_t sealcrypto_hkdf_sha256(size_t n_args, const mp_obj_t *args);
mp_obj_t sealcrypto_selftest(void);

// agreement.c
mp_obj_t sealcrypto_draw(size_t length); // from os.urandom
mp_obj_t sealcrypto_x25519_keypair(void);
mp_obj_t sealcrypto_x25519_public(mp_obj_t private_key);
mp_obj_t sealcrypto_x25519(mp_obj_t private_key, mp_obj_t peer);
mp_obj_t sealcrypto_p521_keypair(void);
mp_obj_t sealcrypto_p521_public(mp_obj_t private_key);
mp_obj_t sealcrypto_p521(mp_obj_t private_key, mp_obj_t peer);

// kem.c
mp_obj_t sealcrypto_mlkem_make_new(const mp_obj_type_t *type, size_t n_args, size_t n_kw,
                                   const mp_obj_t *args);
mp_obj_t sealcrypto_mlkem_public_key(mp_obj_t self);
mp_obj_t sealcrypto_mlkem_public_key_into(mp_obj_t self, mp_obj_t buf);
mp_obj_t sealcrypto_mlkem_renew(mp_obj_t self, mp_obj_t seed);
mp_obj_t sealcrypto_mlkem_decapsulate(mp_obj_t self, mp_obj_t ciphertext);
mp_obj_t sealcrypto_mlkem_del(mp_obj_t self);
mp_obj_t sealcrypto_mlkem768_encapsulate(mp_obj_t public_key);

#endif
