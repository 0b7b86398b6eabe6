#include "memory.h"

#include <string.h>

#include "py/gc.h"
#include "py/persistentcode.h"
#include "py/runtime.h"
#include "py/stackctrl.h"

#include "clock.h"
#include "console.h"
#include "heap.h"
#include "linux.h"

// Python stops at the board's limit. C that it calls from there may use the margin, and then
// faults.
enum { STACK_MARGIN_BYTES = 4 * 1024 };
enum { LINUX_PROT_NONE = 0, LINUX_PROT_ALL = 7 };

#define STACK_PAINT 0x5EA1C0DEu
#define PAGE_ALIGNED __attribute__((aligned(LINUX_PAGE_BYTES)))

static struct {
    uint8_t guard[LINUX_PAGE_BYTES];
    uint32_t words[(STACK_MARGIN_BYTES + BOARD_STACK_LIMIT_BYTES) / 4];
} stack PAGE_ALIGNED;
static uint32_t *const stack_top = stack.words + MP_ARRAY_SIZE(stack.words);
static uint8_t native_code[BOARD_NATIVE_CODE_BYTES] PAGE_ALIGNED;
static size_t native_code_used;

__attribute__((noreturn)) void run_on_stack(void (*function)(void), void *top);

void memory_run(void (*board)(void)) {
    if (LINUX(SYS_MPROTECT, stack.guard, sizeof stack.guard, LINUX_PROT_NONE) < 0 ||
        LINUX(SYS_MPROTECT, native_code, sizeof native_code, LINUX_PROT_ALL) < 0) {
        fail("the host would not set the protection of the board's memory");
    }
    for (uint32_t *word = stack.words; word < stack_top; word++) {
        *word = STACK_PAINT;
    }
    run_on_stack(board, stack_top);
}

void memory_reset(bool radio_off) {
    mp_stack_set_top(stack_top);
    mp_stack_set_limit(BOARD_STACK_LIMIT_BYTES);
    heap_reset(radio_off);
    native_code_used = 0;
}

void gc_collect(void) {
    gc_collect_start();
    heap_mark_from_stack(stack_top);
    gc_collect_end();
}

void *esp_native_code_commit(void *code, size_t length, void *relocations) {
    heap_take_for_code(length);
    if (length > sizeof native_code - native_code_used) {
        mp_raise_msg(&mp_type_MemoryError, MP_ERROR_TEXT("no room for more native code"));
    }
    uint8_t *place = native_code + native_code_used;
    native_code_used += (length + 3) & ~3u;
    if (relocations) {
        mp_native_relocate(relocations, code, (uintptr_t)place);
    }
    return memcpy(place, code, length);
}

// The most bytes of stack in use at once since the emulator started, C's included.
static mp_obj_t stack_peak(void) {
    const uint32_t *word = stack.words;
    while (*word == STACK_PAINT) {
        word++;
    }
    return MP_OBJ_NEW_SMALL_INT((stack_top - word) * sizeof *word);
}
static MP_DEFINE_CONST_FUN_OBJ_0(stack_peak_obj, stack_peak);

// Marks for benchmarks/profile.c, which counts the instructions between them. Each returns another
// value, or the compiler would give both the same address.
static mp_obj_t resume_count(void) {
    return mp_const_true;
}
static MP_DEFINE_CONST_FUN_OBJ_0(resume_count_obj, resume_count);

static mp_obj_t pause_count(void) {
    return mp_const_false;
}
static MP_DEFINE_CONST_FUN_OBJ_0(pause_count_obj, pause_count);

static const mp_rom_map_elem_t globals_table[] = {
    {MP_ROM_QSTR(MP_QSTR___name__), MP_ROM_QSTR(MP_QSTR_emulator)},
    {MP_ROM_QSTR(MP_QSTR_stack_peak), MP_ROM_PTR(&stack_peak_obj)},
    {MP_ROM_QSTR(MP_QSTR_modelled_clock), MP_ROM_PTR(&modelled_clock_obj)},
    {MP_ROM_QSTR(MP_QSTR_resume_count), MP_ROM_PTR(&resume_count_obj)},
    {MP_ROM_QSTR(MP_QSTR_pause_count), MP_ROM_PTR(&pause_count_obj)},
};
static MP_DEFINE_CONST_DICT(globals, globals_table);
const mp_obj_module_t emulator_module = {{&mp_type_module}, (mp_obj_dict_t *)&globals};
MP_REGISTER_MODULE(MP_QSTR_emulator, emulator_module);
