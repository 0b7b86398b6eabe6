// The real port's configuration, less what needs Espressif's SDK or the chip's peripherals.
#pragma once

#include "../ESP8266/tuned_port.h"

// Each of these is off unless a port defines it.
#undef MICROPY_PY_CRYPTOLIB
#undef MICROPY_PY_LWIP
#undef MICROPY_PY_MACHINE
#undef MICROPY_PY_NETWORK
#undef MICROPY_PY_ONEWIRE
#undef MICROPY_PY_OS_DUPTERM
#undef MICROPY_PY_OS_DUPTERM_NOTIFY
#undef MICROPY_PY_OS_UNAME_RELEASE_DYNAMIC
#undef MICROPY_STREAMS_POSIX_API

#undef MICROPY_HW_BOARD_NAME
#define MICROPY_HW_BOARD_NAME "Emulated board"
#undef MICROPY_MPHALPORT_H
#define MICROPY_MPHALPORT_H "mphalport.h"
#undef MICROPY_PY_OS_INCLUDEFILE
#define MICROPY_PY_OS_INCLUDEFILE "urandom.h"

#define BOARD_COMMAND "micropython-esp8266"
#define BOARD_STACK_LIMIT_BYTES (8 * 1024)
#define BOARD_NATIVE_CODE_BYTES (64 * 1024)
#define BOARD_REBOOTS_AFTER_SYS_EXIT 0

// The chip spins while it waits. A host that runs many boards cannot afford to.
void events_wait(int timeout_ms);
#undef MICROPY_INTERNAL_WFE
#define MICROPY_INTERNAL_WFE(timeout_ms) events_wait(timeout_ms)

// The random-number register: every use reads a fresh word from the host.
volatile uint32_t *random_register(void);
#undef WDEV_HWRNG
#define WDEV_HWRNG (random_register())
