// The methods and functions that Python sees, for the built-in module and for the loadable one.
#ifndef SEALCRYPTO_EXPORTS_H
#define SEALCRYPTO_EXPORTS_H

#include "binding.h"

static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(encrypt_obj, 4, 4, sealcrypto_aead_encrypt);
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(decrypt_obj, 4, 4, sealcrypto_aead_decrypt);
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(encrypt_into_obj, 5, 5, sealcrypto_aead_encrypt);
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(decrypt_into_obj, 5, 5, sealcrypto_aead_decrypt);
static MP_DEFINE_CONST_FUN_OBJ_1(del_obj, sealcrypto_aead_del);

#define SEALCRYPTO_EACH_METHOD(X)                                                                  \
    X(MP_QSTR_encrypt_into, encrypt_into_obj)                                                      \
    X(MP_QSTR_decrypt_into, decrypt_into_obj)                                                      \
    X(MP_QSTR_encrypt, encrypt_obj)                                                                \
    X(MP_QSTR_decrypt, decrypt_obj)                                                                \
    X(MP_QSTR___del__, del_obj)

static MP_DEFINE_CONST_FUN_OBJ_1(public_key_obj, sealcrypto_mlkem_public_key);
static MP_DEFINE_CONST_FUN_OBJ_2(public_key_into_obj, sealcrypto_mlkem_public_key_into);
static MP_DEFINE_CONST_FUN_OBJ_2(renew_obj, sealcrypto_mlkem_renew);
static MP_DEFINE_CONST_FUN_OBJ_2(decapsulate_obj, sealcrypto_mlkem_decapsulate);
static MP_DEFINE_CONST_FUN_OBJ_1(mlkem_del_obj, sealcrypto_mlkem_del);

#define SEALCRYPTO_EACH_MLKEM_METHOD(X)                                                            \
    X(MP_QSTR_public_key, public_key_obj)                                                          \
    X(MP_QSTR_public_key_into, public_key_into_obj)                                                \
    X(MP_QSTR_renew, renew_obj)                                                                    \
    X(MP_QSTR_decapsulate, decapsulate_obj)                                                        \
    X(MP_QSTR___del__, mlkem_del_obj)

static MP_DEFINE_CONST_FUN_OBJ_3(aes_ctr_obj, sealcrypto_aes_ctr);
static MP_DEFINE_CONST_FUN_OBJ_3(chacha20_obj, sealcrypto_chacha20);
static MP_DEFINE_CONST_FUN_OBJ_1(sha256_obj, sealcrypto_sha256);
static MP_DEFINE_CONST_FUN_OBJ_2(hmac_sha256_obj, sealcrypto_hmac_sha256);
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(hkdf_sha256_obj, 4, 4, sealcrypto_hkdf_sha256);
static MP_DEFINE_CONST_FUN_OBJ_0(x25519_keypair_obj, sealcrypto_x25519_keypair);
static MP_DEFINE_CONST_FUN_OBJ_1(x25519_public_obj, sealcrypto_x25519_public);
static MP_DEFINE_CONST_FUN_OBJ_2(x25519_obj, sealcrypto_x25519);
static MP_DEFINE_CONST_FUN_OBJ_0(p521_keypair_obj, sealcrypto_p521_keypair);
static MP_DEFINE_CONST_FUN_OBJ_1(p521_public_obj, sealcrypto_p521_public);
static MP_DEFINE_CONST_FUN_OBJ_2(p521_obj, sealcrypto_p521);
static MP_DEFINE_CONST_FUN_OBJ_1(encapsulate_obj, sealcrypto_mlkem768_encapsulate);
static MP_DEFINE_CONST_FUN_OBJ_0(selftest_obj, sealcrypto_selftest);

// Each of these six is a part of the loadable module.
#define SEALCRYPTO_EACH_OF_AES(X) X(MP_QSTR_aes_ctr, aes_ctr_obj)
#define SEALCRYPTO_EACH_OF_CHACHA20(X) X(MP_QSTR_chacha20, chacha20_obj)
#define SEALCRYPTO_EACH_OF_HASHES(X)                                                               \
    X(MP_QSTR_sha256, sha256_obj)                                                                  \
    X(MP_QSTR_hmac_sha256, hmac_sha256_obj)                                                        \
    X(MP_QSTR_hkdf_sha256, hkdf_sha256_obj)
#define SEALCRYPTO_EACH_OF_X25519(X)                                                               \
    X(MP_QSTR_x25519_keypair, x25519_keypair_obj)                                                  \
    X(MP_QSTR_x25519_public, x25519_public_obj)                                                    \
    X(MP_QSTR_x25519, x25519_obj)
#define SEALCRYPTO_EACH_OF_P521(X)                                                                 \
    X(MP_QSTR_p521_keypair, p521_keypair_obj)                                                      \
    X(MP_QSTR_p521_public, p521_public_obj)                                                        \
    X(MP_QSTR_p521, p521_obj)
#define SEALCRYPTO_EACH_OF_MLKEM(X) X(MP_QSTR_mlkem768_encapsulate, encapsulate_obj)

#define SEALCRYPTO_EACH_FUNCTION(X)                                                                \
    SEALCRYPTO_EACH_OF_AES(X)                                                                      \
    SEALCRYPTO_EACH_OF_CHACHA20(X)                                                                 \
    SEALCRYPTO_EACH_OF_HASHES(X)                                                                   \
    SEALCRYPTO_EACH_OF_X25519(X)                                                                   \
    SEALCRYPTO_EACH_OF_P521(X)                                                                     \
    SEALCRYPTO_EACH_OF_MLKEM(X)                                                                    \
    X(MP_QSTR_selftest, selftest_obj)

#endif
