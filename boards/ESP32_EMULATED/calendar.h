// The time of day, which extmod/modtime.c includes.
#pragma once

#include "py/mphal.h"
#include "py/obj.h"

static mp_obj_t time_localtime(size_t count, const mp_obj_t *arguments);

static mp_obj_t mp_time_time_get(void) {
    return mp_obj_new_int(mp_hal_time_ns() / 1000000000);
}

static mp_obj_t mp_time_localtime_get(void) {
    mp_obj_t seconds = mp_time_time_get();
    return time_localtime(1, &seconds);
}
