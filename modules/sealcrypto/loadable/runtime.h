// MicroPython's API for a loadable module: py/dynruntime.h, and what the binding needs beyond it.
#ifndef SEALCRYPTO_LOADABLE_RUNTIME_H
#define SEALCRYPTO_LOADABLE_RUNTIME_H

#include "py/nativeglue.h"

// The loader can give the address of each of its tables, but not an address inside one. Hiding the
// pointer keeps the compiler from folding an offset into it.
static inline const void *sealcrypto_opaque(const void *table) {
    __asm__("" : "+r"(table));
    return table;
}
#define mp_fun_table (*(const mp_fun_table_t *)sealcrypto_opaque(&mp_fun_table))
#define mp_native_qstr_table ((const uint16_t *)sealcrypto_opaque(mp_native_qstr_table))

#include "py/dynruntime.h"

// All that the module writes. On some ports only a pointer to the very start of that memory keeps
// it from being collected, so it is one variable.
typedef struct {
    mp_obj_full_type_t own_invalid_tag, chacha20_poly1305, aes_gcm;
    const mp_module_context_t *context; // holds the qstr table, even if the module is unloaded
    const mp_obj_type_t *invalid_tag, *bytes, *integer, *overflow_error, *runtime_error,
        *type_error, *value_error;
} sealcrypto_globals;
extern sealcrypto_globals sealcrypto_state;

#define sealcrypto_InvalidTag_type (*sealcrypto_state.invalid_tag)

// dynruntime.h looks these up in the caller's globals, where a variable named `bytes` would be
// taken for the type. We look them up once, on import.
#undef mp_type_bytes
#undef mp_type_int
#undef mp_type_OverflowError
#undef mp_type_RuntimeError
#undef mp_type_TypeError
#undef mp_type_ValueError
#define mp_type_bytes (*sealcrypto_state.bytes)
#define mp_type_int (*sealcrypto_state.integer)
#define mp_type_OverflowError (*sealcrypto_state.overflow_error)
#define mp_type_RuntimeError (*sealcrypto_state.runtime_error)
#define mp_type_TypeError (*sealcrypto_state.type_error)
#define mp_type_ValueError (*sealcrypto_state.value_error)

// A loadable module has no way to ask for a finaliser.
#undef mp_obj_malloc_with_finaliser
#define mp_obj_malloc_with_finaliser mp_obj_malloc

#undef mp_raise_type
#define mp_raise_type(type) nlr_raise(MP_OBJ_FROM_PTR(type))

#undef mp_raise_msg_varg
#define mp_raise_msg_varg sealcrypto_raise_formatted
__attribute__((noreturn)) void sealcrypto_raise_formatted(const mp_obj_type_t *type,
                                                          const char *format, ...);

#endif
