// Boots the board, then runs a script or the REPL.
#include <string.h>

#include "py/compile.h"
#include "py/gc.h"
#include "py/mphal.h"
#include "py/runtime.h"
#include "shared/readline/readline.h"
#include "shared/runtime/pyexec.h"

#include "clock.h"
#include "console.h"
#include "flash.h"
#include "linux.h"
#include "memory.h"
#include "options.h"

static options_t options;

// A script is read from the host piece by piece, so its text takes none of the heap.
static struct {
    int fd, length, taken;
    uint8_t bytes[256];
} script;

static void read_script_piece(void) {
    script.taken = 0;
    script.length = script.fd;
    if (script.fd >= 0) {
        script.length = linux_read_all(script.fd, script.bytes, sizeof script.bytes);
    }
    if (script.length < 0) {
        fail("cannot read %s: %s", options.script, linux_error_text(script.length));
    }
}

static mp_uint_t read_script_byte(void *unused) {
    if (script.taken == sizeof script.bytes) {
        read_script_piece();
    }
    return script.taken < script.length ? script.bytes[script.taken++] : MP_READER_EOF;
}

static void close_script(void *unused) {
    LINUX(SYS_CLOSE, script.fd);
}

static void boot(void) {
    memory_reset(options.radio_off);
    mp_init();
    mp_obj_list_append(mp_sys_path, MP_OBJ_NEW_QSTR(MP_QSTR__slash_lib));
    mp_obj_list_append(mp_sys_path, MP_OBJ_NEW_QSTR(MP_QSTR__slash_));
    readline_init0();
    flash_mount();
}

static mp_obj_t compile_script(void) {
    mp_lexer_t *lexer = options.code
                            ? mp_lexer_new_from_str_len(MP_QSTR__lt_string_gt_, options.code,
                                                        strlen(options.code), 0)
                            : mp_lexer_new(qstr_from_str(options.script),
                                           (mp_reader_t){NULL, read_script_byte, close_script});
    qstr name = lexer->source_name;
    mp_parse_tree_t tree = mp_parse(lexer, MP_PARSE_FILE_INPUT);
    return mp_compile(&tree, name, false);
}

// By CPython's rules.
static int exit_status(mp_obj_t exception) {
    if (!mp_obj_exception_match(exception, MP_OBJ_FROM_PTR(&mp_type_SystemExit))) {
        mp_obj_print_exception(&console_errors, exception);
        return 1;
    }
    mp_obj_t value = mp_obj_exception_get_value(exception);
    if (value == mp_const_none) {
        return 0;
    }
    if (mp_obj_is_integer(value)) {
        return mp_obj_get_int_truncated(value) & 0xFF;
    }
    mp_obj_print_helper(&console_errors, value, PRINT_STR);
    mp_print_str(&console_errors, "\n");
    return 1;
}

static int run_script(void) {
    nlr_buf_t raised;
    if (nlr_push(&raised) != 0) {
        return exit_status(MP_OBJ_FROM_PTR(raised.ret_val));
    }
    mp_obj_list_append(mp_sys_argv, mp_obj_new_str_from_cstr(options.code ? "-c" : options.script));
    for (char **argument = options.arguments; *argument; argument++) {
        mp_obj_list_append(mp_sys_argv, mp_obj_new_str_from_cstr(*argument));
    }
    if (options.ctrl_c) {
        console_heed_ctrl_c();
    }
    mp_call_function_0(compile_script());
    nlr_pop();
    return 0;
}

// The raw REPL's Ctrl-D is a soft reset, as on the chip. The friendly one's ends the emulator.
static void run_repl(void) {
    console_become_serial_port();
    for (;;) {
        pyexec_file_if_exists("boot.py");
        bool exited = pyexec_mode_kind == PYEXEC_MODE_FRIENDLY_REPL &&
                      (pyexec_file_if_exists("main.py") & PYEXEC_FORCED_EXIT);
        if (!(exited && BOARD_REBOOTS_AFTER_SYS_EXIT)) {
            while (pyexec_mode_kind == PYEXEC_MODE_RAW_REPL ? !pyexec_raw_repl()
                                                            : !pyexec_friendly_repl()) {
            }
            if (pyexec_mode_kind == PYEXEC_MODE_FRIENDLY_REPL) {
                return;
            }
        }
        gc_sweep_all();
        mp_hal_stdout_tx_str("MPY: soft reboot\r\n");
        boot();
    }
}

static void run_board(void) {
    boot();
    for (size_t i = 0; i < options.put_count; i++) {
        flash_put(options.puts[i].host_path, options.puts[i].name);
    }
    flash_cut_power_at(options.cut_at_write);
    gc_collect();
    clock_start(options.ticks_wrap_in_ms);
    int status = 0;
    if (options.code || options.script) {
        status = run_script();
    } else {
        run_repl();
    }
    gc_sweep_all(); // closes files that were left open
    console_exit(status);
}

int main(int count, char **words) {
    options_parse(&options, words + 1);
    if (options.script) {
        script.fd = LINUX(SYS_OPEN, options.script, LINUX_O_RDONLY);
        read_script_piece();
    }
    flash_open(options.flash);
    memory_run(run_board);
}

void nlr_jump_fail(void *exception) {
    mp_obj_print_exception(&console_errors, MP_OBJ_FROM_PTR(exception));
    console_exit(1);
}
