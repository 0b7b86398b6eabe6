// sealcrypto as a loadable module. Its qstrs are numbered on import, so it fills its tables then.
//
// PART says what it exports: `whole`, or one part of the package that sealcrypto/__init__.py loads.
// The linker drops all that the exports do not reach.
#include <string.h>

#include "../extmod/binding.h"
#include "../extmod/exports.h"

enum { whole, aes, chacha20, hashes, mlkem, p521, x25519 };
#define HAS(part) (PART == whole || PART == (part))

sealcrypto_globals sealcrypto_state;

#define ADD_METHOD(name, object)                                                                   \
    mp_obj_dict_store(methods, MP_OBJ_NEW_QSTR(name), MP_OBJ_FROM_PTR(&object));

static inline
    __attribute__((always_inline)) void define_type(mp_obj_full_type_t *type, qstr name,
                                                    mp_make_new_fun_t make_new, mp_obj_t methods) {
    type->base.type = &mp_type_type;
    type->flags = MP_TYPE_FLAG_NONE;
    type->name = name;
    MP_OBJ_TYPE_SET_SLOT(type, make_new, make_new, 0);
    MP_OBJ_TYPE_SET_SLOT(type, locals_dict, MP_OBJ_TO_PTR(methods), 1);
    mp_store_global(name, MP_OBJ_FROM_PTR(type));
}

static void define_cipher(mp_obj_full_type_t *type, qstr name, mp_make_new_fun_t make_new) {
    mp_obj_t methods = mp_obj_new_dict(0);
    SEALCRYPTO_EACH_METHOD(ADD_METHOD)
    define_type(type, name, make_new, methods);
}

// Its type is on the heap, so that the other parts' variables have no room for it.
static void define_mlkem(void) {
    mp_obj_t methods = mp_obj_new_dict(0);
    SEALCRYPTO_EACH_MLKEM_METHOD(ADD_METHOD)
    mp_obj_full_type_t *type = m_new(mp_obj_full_type_t, 1);
    define_type(memset(type, 0, sizeof *type), MP_QSTR_MLKEM768, sealcrypto_mlkem_make_new,
                methods);
}

// Both ciphers must raise the same class, so a part takes its package's.
static mp_obj_t invalid_tag_class(sealcrypto_globals *state) {
    if (PART != whole) {
        mp_obj_t package = mp_import_name(MP_QSTR_, mp_const_true, MP_OBJ_NEW_SMALL_INT(1));
        return mp_load_attr(package, MP_QSTR_InvalidTag);
    }
    mp_obj_exception_init(&state->own_invalid_tag, MP_QSTR_InvalidTag, &mp_type_Exception);
    mp_store_global(MP_QSTR_InvalidTag, MP_OBJ_FROM_PTR(&state->own_invalid_tag));
    return MP_OBJ_FROM_PTR(&state->own_invalid_tag);
}

#define ADD_FUNCTION(name, object) mp_store_global(name, MP_OBJ_FROM_PTR(&object));

mp_obj_t mpy_init(mp_obj_fun_bc_t *self, size_t n_args, size_t n_kw, mp_obj_t *args) {
    MP_DYNRUNTIME_INIT_ENTRY

    sealcrypto_globals *state = &sealcrypto_state;
    state->context = self->context;
    state->bytes = MP_OBJ_TO_PTR(mp_load_global(MP_QSTR_bytes));
    state->integer = MP_OBJ_TO_PTR(mp_load_global(MP_QSTR_int));
    state->overflow_error = MP_OBJ_TO_PTR(mp_load_global(MP_QSTR_OverflowError));
    state->runtime_error = MP_OBJ_TO_PTR(mp_load_global(MP_QSTR_RuntimeError));
    state->type_error = MP_OBJ_TO_PTR(mp_load_global(MP_QSTR_TypeError));
    state->value_error = MP_OBJ_TO_PTR(mp_load_global(MP_QSTR_ValueError));

    if (HAS(aes) || HAS(chacha20)) {
        state->invalid_tag = MP_OBJ_TO_PTR(invalid_tag_class(state));
    }
    if (HAS(aes)) {
        define_cipher(&state->aes_gcm, MP_QSTR_AESGCM, sealcrypto_aes_gcm_make_new);
        SEALCRYPTO_EACH_OF_AES(ADD_FUNCTION)
    }
    if (HAS(chacha20)) {
        define_cipher(&state->chacha20_poly1305, MP_QSTR_ChaCha20Poly1305,
                      sealcrypto_chacha20_poly1305_make_new);
        SEALCRYPTO_EACH_OF_CHACHA20(ADD_FUNCTION)
    }
    if (HAS(hashes)) {
        SEALCRYPTO_EACH_OF_HASHES(ADD_FUNCTION)
    }
    if (HAS(mlkem)) {
        define_mlkem();
        SEALCRYPTO_EACH_OF_MLKEM(ADD_FUNCTION)
    }
    if (HAS(p521)) {
        SEALCRYPTO_EACH_OF_P521(ADD_FUNCTION)
    }
    if (HAS(x25519)) {
        SEALCRYPTO_EACH_OF_X25519(ADD_FUNCTION)
    }
    if (PART == whole) {
        ADD_FUNCTION(MP_QSTR_selftest, selftest_obj)
        mp_store_global(MP_QSTR_BACKEND, MP_OBJ_NEW_QSTR(MP_QSTR_sealcrypto));
    }

    MP_DYNRUNTIME_INIT_EXIT
}
