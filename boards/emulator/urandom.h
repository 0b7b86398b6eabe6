// os.urandom, which extmod/modos.c includes.
#pragma once

#include "py/runtime.h"

#include "linux.h"

static mp_obj_t mp_os_urandom(mp_obj_t count) {
    vstr_t bytes;
    vstr_init_len(&bytes, MAX(mp_obj_get_int(count), 0));
    linux_random(bytes.buf, bytes.len);
    return mp_obj_new_bytes_from_vstr(&bytes);
}
static MP_DEFINE_CONST_FUN_OBJ_1(mp_os_urandom_obj, mp_os_urandom);
