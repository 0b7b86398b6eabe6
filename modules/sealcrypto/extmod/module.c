// sealcrypto as a module built into the firmware: its tables, and what needs MicroPython's insides.
#include "binding.h"
#include "exports.h"

#include "py/objexcept.h"
#include "py/objstr.h"

// Runs the port's own housekeeping, which on the ESP8266 feeds the watchdog and the Wi-Fi stack.
// Unlike mp_event_handle_nowait(), it leaves Ctrl-C and scheduled callbacks pending until the call
// returns: they could raise through a primitive, or resize a buffer that it is using.
void sc_watchdog_hook(void) {
#ifdef MICROPY_INTERNAL_EVENT_HOOK
    MICROPY_INTERNAL_EVENT_HOOK;
#endif
}

// clang-format off
MP_DEFINE_CONST_OBJ_TYPE(
    sealcrypto_InvalidTag_type, MP_QSTR_InvalidTag, MP_TYPE_FLAG_NONE,
    make_new, mp_obj_exception_make_new,
    print, mp_obj_exception_print,
    attr, mp_obj_exception_attr,
    parent, &mp_type_Exception);
// clang-format on

#define ENTRY(name, object) {MP_ROM_QSTR(name), MP_ROM_PTR(&object)},

static const mp_rom_map_elem_t aead_locals_dict_table[] = {SEALCRYPTO_EACH_METHOD(ENTRY)};
static MP_DEFINE_CONST_DICT(aead_locals_dict, aead_locals_dict_table);
static const mp_rom_map_elem_t mlkem_locals_dict_table[] = {SEALCRYPTO_EACH_MLKEM_METHOD(ENTRY)};
static MP_DEFINE_CONST_DICT(mlkem_locals_dict, mlkem_locals_dict_table);

// clang-format off
static MP_DEFINE_CONST_OBJ_TYPE(
    mlkem_type, MP_QSTR_MLKEM768, MP_TYPE_FLAG_NONE,
    make_new, sealcrypto_mlkem_make_new,
    locals_dict, &mlkem_locals_dict);

static MP_DEFINE_CONST_OBJ_TYPE(
    chacha20_poly1305_type, MP_QSTR_ChaCha20Poly1305, MP_TYPE_FLAG_NONE,
    make_new, sealcrypto_chacha20_poly1305_make_new,
    locals_dict, &aead_locals_dict);

static MP_DEFINE_CONST_OBJ_TYPE(
    aes_gcm_type, MP_QSTR_AESGCM, MP_TYPE_FLAG_NONE,
    make_new, sealcrypto_aes_gcm_make_new,
    locals_dict, &aead_locals_dict);
// clang-format on

#define QUOTE(word) MP_STRINGIFY(word)
static const MP_DEFINE_STR_OBJ(backend_obj, QUOTE(SEALCRYPTO_BACKEND_NAME));

static const mp_rom_map_elem_t sealcrypto_globals_table[] = {
    {MP_ROM_QSTR(MP_QSTR___name__), MP_ROM_QSTR(MP_QSTR_sealcrypto)},
    {MP_ROM_QSTR(MP_QSTR_BACKEND), MP_ROM_PTR(&backend_obj)},
    {MP_ROM_QSTR(MP_QSTR_InvalidTag), MP_ROM_PTR(&sealcrypto_InvalidTag_type)},
    {MP_ROM_QSTR(MP_QSTR_ChaCha20Poly1305), MP_ROM_PTR(&chacha20_poly1305_type)},
    {MP_ROM_QSTR(MP_QSTR_AESGCM), MP_ROM_PTR(&aes_gcm_type)},
    {MP_ROM_QSTR(MP_QSTR_MLKEM768), MP_ROM_PTR(&mlkem_type)},
    SEALCRYPTO_EACH_FUNCTION(ENTRY)};
static MP_DEFINE_CONST_DICT(sealcrypto_globals, sealcrypto_globals_table);

const mp_obj_module_t sealcrypto_module = {
    .base = {&mp_type_module},
    .globals = (mp_obj_dict_t *)&sealcrypto_globals,
};

MP_REGISTER_MODULE(MP_QSTR_sealcrypto, sealcrypto_module);
