// Gives MicroPython's QEMU port the host's files and standard streams, by semihosting, and runs the
// script named on the command line. The port's own UART polls, which would keep a core busy.
#include <semihost.h>
#include <stdlib.h>
#include <string.h>

#include "py/builtin.h"
#include "py/reader.h"
#include "py/runtime.h"
#include "py/stackctrl.h"
#include "shared/runtime/pyexec.h"

#define STACK_LIMIT_BYTES 40000 // of the port's 64 KB; unoptimised frames are large

static int input, output;

int __wrap_mp_hal_stdin_rx_chr(void) {
    static uint8_t buffer[4096];
    static size_t next, end;
    if (next == end) {
        next = 0;
        end = sizeof buffer - sys_semihost_read(input, buffer, sizeof buffer);
        if (end == 0) {
            exit(0);
        }
    }
    return buffer[next++];
}

void __wrap_uart_tx_strn(const char *text, size_t length) {
    sys_semihost_write(output, text, length);
}

mp_import_stat_t __wrap_mp_vfs_import_stat(const char *path) {
    int file = sys_semihost_open(path, SH_OPEN_R);
    if (file < 0) {
        return MP_IMPORT_STAT_NO_EXIST;
    }
    sys_semihost_close(file);
    // Semihosting cannot tell a folder from a file, but only a file's name has a dot.
    return strchr(path, '.') ? MP_IMPORT_STAT_FILE : MP_IMPORT_STAT_DIR;
}

static void read_file(const char *path, void *contents, size_t length) {
    int file = sys_semihost_open(path, SH_OPEN_R);
    if (file < 0 || sys_semihost_read(file, contents, length) != 0) {
        mp_raise_msg_varg(&mp_type_OSError, MP_ERROR_TEXT("cannot read %s"), path);
    }
    sys_semihost_close(file);
}

void __wrap_mp_reader_new_file(mp_reader_t *reader, qstr path) {
    int file = sys_semihost_open(qstr_str(path), SH_OPEN_R);
    size_t length = file < 0 ? 0 : sys_semihost_flen(file);
    sys_semihost_close(file);
    byte *contents = m_new(byte, length);
    read_file(qstr_str(path), contents, length);
    mp_reader_new_mem(reader, contents, length, length);
}

static mp_obj_t urandom(mp_obj_t length) {
    vstr_t drawn;
    vstr_init_len(&drawn, mp_obj_get_int(length));
    read_file("/dev/urandom", drawn.buf, drawn.len);
    return mp_obj_new_bytes_from_vstr(&drawn);
}
static MP_DEFINE_CONST_FUN_OBJ_1(urandom_obj, urandom);

int __wrap_pyexec_friendly_repl(void) {
    static char script[1024];
    input = sys_semihost_open(":tt", SH_OPEN_R);
    output = sys_semihost_open(":tt", SH_OPEN_W);
    mp_stack_set_limit(STACK_LIMIT_BYTES);
    mp_store_attr(mp_obj_new_module(qstr_from_str("os")), qstr_from_str("urandom"),
                  MP_OBJ_FROM_PTR(&urandom_obj));
    if (sys_semihost_get_cmdline(script, sizeof script) == 0) {
        pyexec_file(script);
    }
    exit(1); // a sound run ends with its input
}
