// Key agreement on both curves.
#include "binding.h"

#include <string.h>

#include "py/objmodule.h"
#include "sc_p521.h"
#include "sc_x25519.h"

// Calls os.urandom, which is the one source of entropy that every port has.
mp_obj_t sealcrypto_draw(size_t length) {
#if MICROPY_ENABLE_DYNRUNTIME
    mp_obj_t os = mp_import_name(MP_QSTR_os, mp_const_none, MP_OBJ_NEW_SMALL_INT(0));
#else // An import would first search the filesystem, which can take longer than the curve.
    mp_obj_t os = mp_module_get_builtin(MP_QSTR_os, true);
#endif
    mp_obj_t count = MP_OBJ_NEW_SMALL_INT(length);
    return mp_call_function_n_kw(mp_load_attr(os, MP_QSTR_urandom), 1, 0, &count);
}

static mp_obj_t new_pair(mp_obj_t private_key, mp_obj_t public_key) {
    const mp_obj_t pair[] = {private_key, public_key};
    return mp_obj_new_tuple(2, pair);
}

mp_obj_t sealcrypto_x25519_keypair(void) {
    mp_obj_t private_key = sealcrypto_draw(SC_X25519_BYTES);
    return new_pair(private_key, sealcrypto_x25519_public(private_key));
}

mp_obj_t sealcrypto_x25519_public(mp_obj_t private_in) {
    const uint8_t *private_key = sealcrypto_read_exactly(private_in, SC_X25519_BYTES, "private");
    uint8_t *public_key;
    mp_obj_t result = sealcrypto_new_bytes(SC_X25519_BYTES, &public_key);
    sealcrypto_check(sc_x25519_public(public_key, private_key));
    return result;
}

mp_obj_t sealcrypto_x25519(mp_obj_t private_in, mp_obj_t peer_in) {
    const uint8_t *private_key = sealcrypto_read_exactly(private_in, SC_X25519_BYTES, "private");
    const uint8_t *peer = sealcrypto_read_exactly(peer_in, SC_X25519_BYTES, "peer");
    uint8_t *secret;
    mp_obj_t result = sealcrypto_new_bytes(SC_X25519_BYTES, &secret);
    sealcrypto_check(sc_x25519(secret, private_key, peer));
    return result;
}

mp_obj_t sealcrypto_p521_keypair(void) {
    const uint8_t *drawn =
        sealcrypto_read_exactly(sealcrypto_draw(SC_P521_BYTES), SC_P521_BYTES, "private");
    uint8_t *scalar;
    mp_obj_t private_key = sealcrypto_new_bytes(SC_P521_BYTES, &scalar);
    memcpy(scalar, drawn, SC_P521_BYTES);
    // 521 random bits fall outside the range once in 2^262 draws: only when the source is broken.
    scalar[0] &= 1;
    return new_pair(private_key, sealcrypto_p521_public(private_key));
}

mp_obj_t sealcrypto_p521_public(mp_obj_t private_in) {
    const uint8_t *private_key = sealcrypto_read_exactly(private_in, SC_P521_BYTES, "private");
    uint8_t *public_key;
    mp_obj_t result = sealcrypto_new_bytes(SC_P521_POINT_BYTES, &public_key);
    sealcrypto_check(sc_p521_public(public_key, private_key));
    return result;
}

mp_obj_t sealcrypto_p521(mp_obj_t private_in, mp_obj_t peer_in) {
    const uint8_t *private_key = sealcrypto_read_exactly(private_in, SC_P521_BYTES, "private");
    const uint8_t *peer = sealcrypto_read_exactly(peer_in, SC_P521_POINT_BYTES, "peer");
    uint8_t *secret;
    mp_obj_t result = sealcrypto_new_bytes(SC_P521_BYTES, &secret);
    sealcrypto_check(sc_p521(secret, private_key, peer));
    return result;
}
