// From Python's arguments to buffers, and from results and statuses to Python's objects.
#include "binding.h"

#include "py/objstr.h"
#include "py/objtype.h"

#include "../common/bytes.h"

static bool get_buffer(mp_obj_t object, mp_buffer_info_t *buffer, mp_uint_t flags) {
    if (!mp_get_buffer(object, buffer, flags)) {
        return false;
    }
    const mp_obj_type_t *type = mp_obj_get_type(object);
    if (mp_obj_is_instance_type(type)) { // of a subclass, so the buffer is its built-in base's
        type = mp_obj_get_type(((mp_obj_instance_t *)MP_OBJ_TO_PTR(object))->subobj[0]);
    }
    // MicroPython lets a str pass as a buffer. CPython does not, and code must run on both.
    return type != &mp_type_str;
}

mp_buffer_info_t sealcrypto_read(mp_obj_t object) {
    mp_buffer_info_t buffer;
    if (!get_buffer(object, &buffer, MP_BUFFER_READ)) {
        mp_raise_TypeError(MP_ERROR_TEXT("a bytes-like object is required"));
    }
    return buffer;
}

mp_buffer_info_t sealcrypto_read_optional(mp_obj_t object) {
    return object == mp_const_none ? (mp_buffer_info_t){.buf = NULL} : sealcrypto_read(object);
}

mp_buffer_info_t sealcrypto_read_aes_key(mp_obj_t object) {
    mp_buffer_info_t key = sealcrypto_read(object);
    if (!sc_is_aes_key_length(key.len)) {
        mp_raise_ValueError(MP_ERROR_TEXT("key must be 16, 24 or 32 bytes"));
    }
    return key;
}

const uint8_t *sealcrypto_read_exactly(mp_obj_t object, size_t length, const char *name) {
    mp_buffer_info_t buffer = sealcrypto_read(object);
    if (buffer.len != length) {
        mp_raise_msg_varg(&mp_type_ValueError, MP_ERROR_TEXT("%s must be %u bytes"), name,
                          (unsigned)length);
    }
    return buffer.buf;
}

uint8_t *sealcrypto_writable(mp_obj_t object, size_t length) {
    mp_buffer_info_t buffer;
    if (!get_buffer(object, &buffer, MP_BUFFER_WRITE)) {
        sealcrypto_read(object); // raises first for what is no buffer at all
        mp_raise_TypeError(MP_ERROR_TEXT("buf must be writable"));
    }
    if (buffer.len < length) {
        mp_raise_msg_varg(&mp_type_ValueError, MP_ERROR_TEXT("buf must be at least %u bytes"),
                          (unsigned)length);
    }
    return buffer.buf;
}

// The usual way, through a vstr, hashes the contents and branches on the hash. A hash of zero means
// "not computed", and lets a primitive write straight into the object with no copy left behind.
mp_obj_t sealcrypto_new_bytes(size_t length, uint8_t **contents) {
    *contents = m_new(uint8_t, length + 1);
    (*contents)[length] = '\0';
    mp_obj_str_t *bytes = mp_obj_malloc(mp_obj_str_t, &mp_type_bytes);
    bytes->hash = 0;
    bytes->len = length;
    bytes->data = *contents;
    return MP_OBJ_FROM_PTR(bytes);
}

void sealcrypto_check(sc_status status) {
    switch (status) {
    case SC_OK:
        return;
    case SC_BAD_TAG:
        mp_raise_type(&sealcrypto_InvalidTag_type);
    case SC_BAD_LENGTH:
        mp_raise_msg(&mp_type_OverflowError, MP_ERROR_TEXT("data is too long"));
    case SC_BAD_POINT:
        mp_raise_ValueError(MP_ERROR_TEXT("peer is not a valid point"));
    case SC_BAD_SCALAR:
        mp_raise_ValueError(MP_ERROR_TEXT("private is out of range"));
    default:
        mp_raise_msg(&mp_type_RuntimeError, MP_ERROR_TEXT("mbedTLS failed"));
    }
}
