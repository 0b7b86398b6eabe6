#include "clock.h"

#include "py/mphal.h"
#include "py/runtime.h"

#include "clock_model.h"
#include "linux.h"

enum { LINUX_CLOCK_REALTIME, LINUX_CLOCK_MONOTONIC };
enum { SECONDS_FROM_1970_TO_2000 = 946684800 };

typedef struct {
    int64_t seconds;
    int64_t nanoseconds;
} linux_timespec_t;

static uint32_t zero_ms, zero_us, cpu_mhz = 80;

static linux_timespec_t read_clock(int clock) {
    linux_timespec_t now;
    LINUX(SYS_CLOCK_GETTIME64, clock, &now);
    return now;
}

// Modulo 2^32, which the chip's period of 2^30 divides.
static uint32_t host_ticks(uint32_t per_second, uint32_t nanoseconds_each) {
    linux_timespec_t now = read_clock(LINUX_CLOCK_MONOTONIC);
    return (uint32_t)now.seconds * per_second + (uint32_t)now.nanoseconds / nanoseconds_each;
}

mp_uint_t mp_hal_ticks_ms(void) {
    return host_ticks(1000, 1000000) - zero_ms;
}

mp_uint_t mp_hal_ticks_us(void) {
    return host_ticks(1000000, 1000) - zero_us;
}

mp_uint_t mp_hal_ticks_cpu(void) {
    return mp_hal_ticks_us() * cpu_mhz;
}

static mp_obj_t modelled_clock(mp_obj_t mhz) {
    clock_model_t model = {0};
    LINUX(SYS_IOCTL, -1, CLOCK_MODEL_REQUEST, &model);
    if (!model.mhz) {
        return mp_const_none;
    }
    model.mhz = mp_obj_get_int(mhz);
    LINUX(SYS_IOCTL, -1, CLOCK_MODEL_REQUEST, &model);
    cpu_mhz = model.mhz;
    mp_obj_t answer[] = {MP_OBJ_NEW_SMALL_INT(cpu_mhz), mp_obj_new_bool(model.has_lagged)};
    return mp_obj_new_tuple(MP_ARRAY_SIZE(answer), answer);
}
MP_DEFINE_CONST_FUN_OBJ_1(modelled_clock_obj, modelled_clock);

void clock_start(uint32_t wrap_in_ms) {
    zero_ms += mp_hal_ticks_ms() + wrap_in_ms;
    zero_us += mp_hal_ticks_us() + wrap_in_ms * 1000;
}

uint64_t mp_hal_time_ns(void) {
    linux_timespec_t now = read_clock(LINUX_CLOCK_REALTIME);
    return (now.seconds - SECONDS_FROM_1970_TO_2000) * 1000000000 + now.nanoseconds;
}

// For the real port's modtime.c.
uint64_t pyb_rtc_get_us_since_epoch(void) {
    return mp_hal_time_ns() / 1000;
}

// The host sleeps whole milliseconds, and what is left over is spun away.
void mp_hal_delay_us(mp_uint_t us) {
    uint32_t start = mp_hal_ticks_us();
    for (uint32_t passed = 0; passed < us; passed = mp_hal_ticks_us() - start) {
        mp_event_wait_ms((us - passed) / 1000);
    }
    mp_event_handle_nowait();
}

void mp_hal_delay_ms(mp_uint_t ms) {
    uint32_t start = mp_hal_ticks_us();
    // Whole milliseconds are counted off as they pass, so a delay may outlast the counter's period.
    for (mp_int_t left = ms; left > 0;) {
        mp_event_wait_ms(MIN(left, 60000));
        uint32_t passed = (mp_hal_ticks_us() - start) / 1000;
        start += passed * 1000;
        left -= passed;
    }
    mp_event_handle_nowait();
}
