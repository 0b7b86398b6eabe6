// The choices of ports/esp32/mpconfigport.h that bear on memory and on native code. That file
// cannot be included, since it needs ESP-IDF's headers.
#pragma once

#include <alloca.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define MICROPY_CONFIG_ROM_LEVEL (MICROPY_CONFIG_ROM_LEVEL_EXTRA_FEATURES)
#define MICROPY_OBJ_REPR (MICROPY_OBJ_REPR_A)
#define MICROPY_NLR_SETJMP (1)
#define MICROPY_ALLOC_PATH_MAX (128)
#define MICROPY_PERSISTENT_CODE_LOAD (1)
#define MICROPY_EMIT_XTENSAWIN (1)
#define MICROPY_OPT_COMPUTED_GOTO (1)
#define MICROPY_READER_VFS (1)
#define MICROPY_ENABLE_GC (1)
#define MICROPY_GC_SPLIT_HEAP (1)
#define MICROPY_GC_SPLIT_HEAP_AUTO (1)
#define MICROPY_LONGINT_IMPL (MICROPY_LONGINT_IMPL_MPZ)
#define MICROPY_ERROR_REPORTING (MICROPY_ERROR_REPORTING_NORMAL)
#define MICROPY_FLOAT_IMPL (MICROPY_FLOAT_IMPL_FLOAT)
#define MICROPY_VFS (1)
#define MICROPY_PY_TIME_GMTIME_LOCALTIME_MKTIME (1)
#define MICROPY_PY_TIME_TIME_TIME_NS (1)
#define MICROPY_PY_OS_URANDOM (1)
#define MICROPY_PY_SYS_PLATFORM "esp32"

void *esp_native_code_commit(void *code, size_t length, void *relocations);
#define MP_PLAT_COMMIT_EXEC(code, length, relocations)                                             \
    esp_native_code_commit(code, length, relocations)

#define MP_STATE_PORT MP_STATE_VM
#define MP_SSIZE_MAX (0x7fffffff)
#define UINT_FMT "%u"
#define INT_FMT "%d"
typedef int32_t mp_int_t;
typedef uint32_t mp_uint_t;
typedef long mp_off_t;

// The rest is the emulator's own.
#define MICROPY_HW_BOARD_NAME "Emulated board"
#define MICROPY_HW_MCU_NAME "ESP32"
#define MICROPY_USE_INTERNAL_ERRNO (1)
#define MICROPY_PY_MATH_SPECIAL_FUNCTIONS (0)
#define MICROPY_PY_OS_INCLUDEFILE "urandom.h"
#define MICROPY_PY_TIME_INCLUDEFILE "calendar.h"

#define BOARD_COMMAND "micropython-esp32"
#define BOARD_STACK_LIMIT_BYTES (15 * 1024)
#define BOARD_NATIVE_CODE_BYTES (128 * 1024) // more than the system can give
#define BOARD_REBOOTS_AFTER_SYS_EXIT 1       // as mp_task does, in ports/esp32/main.c

void *system_allocate(size_t bytes);
void system_free(void *block);
#define MP_PLAT_ALLOC_HEAP(bytes) system_allocate(bytes)
#define MP_PLAT_FREE_HEAP(block) system_free(block)

void events_wait(int timeout_ms);
void events_check_now_and_then(void);
#define MICROPY_INTERNAL_WFE(timeout_ms) events_wait(timeout_ms)
#define MICROPY_VM_HOOK_LOOP events_check_now_and_then();
