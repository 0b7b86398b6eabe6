#include <stdarg.h> // first, or MicroPython does not declare mp_vprintf
#include <string.h>

#include "py/mperrno.h"
#include "py/mphal.h"
#include "py/ringbuf.h"
#include "py/runtime.h"
#include "py/stream.h"

#include "console.h"
#include "events.h"
#include "linux.h"

enum { LINUX_TCGETS = 0x5401, LINUX_TCSETS = 0x5402, LINUX_VTIME = 5, LINUX_VMIN = 6 };
enum { END_OF_INPUT = -1 };

typedef struct {
    uint32_t input, output, control, local;
    uint8_t discipline, characters[19];
} linux_termios_t;

typedef struct stream {
    mp_obj_base_t base;
    int fd;
    const struct stream *buffer; // a text stream's binary twin
} stream_t;

static bool serial, heeds_ctrl_c, terminal, input_ended;
static linux_termios_t terminal_settings;
static uint8_t input_bytes[512];
static ringbuf_t input = {input_bytes, sizeof input_bytes, 0, 0};

void console_heed_ctrl_c(void) {
    heeds_ctrl_c = true;
    mp_hal_set_interrupt_char('\3');
}

void console_become_serial_port(void) {
    serial = heeds_ctrl_c = true;
    terminal = LINUX(SYS_IOCTL, LINUX_STDIN, LINUX_TCGETS, &terminal_settings) == 0;
    if (terminal) {
        linux_termios_t raw = terminal_settings;
        raw.input = raw.output = raw.local = 0;
        raw.characters[LINUX_VMIN] = 1;
        raw.characters[LINUX_VTIME] = 0;
        LINUX(SYS_IOCTL, LINUX_STDIN, LINUX_TCSETS, &raw);
    }
}

static void restore_terminal(void) {
    if (terminal) {
        LINUX(SYS_IOCTL, LINUX_STDIN, LINUX_TCSETS, &terminal_settings);
    }
}

void console_exit(int status) {
    restore_terminal();
    linux_exit(status);
}

static void write_error(void *unused, const char *text, size_t length) {
    linux_write_all(LINUX_STDERR, text, length);
}

const mp_print_t console_errors = {NULL, write_error};
const mp_print_t mp_debug_print = {NULL, write_error};

void fail(const char *format, ...) {
    restore_terminal();
    va_list arguments;
    va_start(arguments, format);
    mp_print_str(&console_errors, "error: ");
    mp_vprintf(&console_errors, format, arguments);
    mp_print_str(&console_errors, "\n");
    va_end(arguments);
    linux_exit(2);
}

static bool wants_input(void) {
    return !input_ended && ringbuf_free(&input) > 0;
}

// Takes what the host has ready, without waiting.
static void receive(void) {
    if (!wants_input() || !linux_ready(LINUX_STDIN, LINUX_POLLIN)) {
        return;
    }
    static uint8_t bytes[sizeof input_bytes]; // off the board's stack
    int count = LINUX(SYS_READ, LINUX_STDIN, bytes, ringbuf_free(&input));
    input_ended = count <= 0 && count != -MP_EAGAIN;
    for (int i = 0; i < count; i++) {
        if (heeds_ctrl_c && bytes[i] == mp_interrupt_char) {
            mp_sched_keyboard_interrupt();
        } else {
            ringbuf_put(&input, bytes[i]);
        }
    }
}

void console_watch_for_interrupt(void) {
    if (heeds_ctrl_c && wants_input()) {
        events_watch(LINUX_STDIN, LINUX_POLLIN);
    }
}

void console_check_for_interrupt(void) {
    if (heeds_ctrl_c) {
        receive();
    }
}

static bool readable(void) {
    if (!ringbuf_avail(&input)) {
        receive();
    }
    if (ringbuf_avail(&input) || input_ended) {
        return true;
    }
    events_watch(LINUX_STDIN, LINUX_POLLIN);
    return false;
}

static int next_byte(void) {
    while (!readable()) {
        mp_event_wait_indefinite();
    }
    return ringbuf_avail(&input) ? ringbuf_get(&input) : END_OF_INPUT;
}

// The REPL and input() read through this, and have no way to be told that the input has ended.
int mp_hal_stdin_rx_chr(void) {
    int next = next_byte();
    if (next != END_OF_INPUT) {
        return next == '\n' && !serial ? '\r' : next;
    }
    if (!serial) {
        mp_raise_type(&mp_type_EOFError);
    }
    console_exit(0);
}

mp_uint_t mp_hal_stdout_tx_strn(const char *text, size_t length) {
    linux_write_all(LINUX_STDOUT, text, length);
    return length;
}

void mp_hal_stdout_tx_str(const char *text) {
    mp_hal_stdout_tx_strn(text, strlen(text));
}

void mp_hal_stdout_tx_strn_cooked(const char *text, size_t length) {
    for (const char *end; serial && (end = memchr(text, '\n', length)); text = end + 1) {
        mp_hal_stdout_tx_strn(text, end - text);
        mp_hal_stdout_tx_str("\r\n");
        length -= end + 1 - text;
    }
    mp_hal_stdout_tx_strn(text, length);
}

static mp_uint_t stream_read(mp_obj_t self_in, void *data, mp_uint_t length, int *error) {
    const stream_t *self = MP_OBJ_TO_PTR(self_in);
    if (self->fd != LINUX_STDIN) {
        *error = MP_EPERM;
        return MP_STREAM_ERROR;
    }
    mp_uint_t count = 0;
    for (int next; count < length && (next = next_byte()) != END_OF_INPUT; count++) {
        ((uint8_t *)data)[count] = serial && self->buffer && next == '\r' ? '\n' : next;
    }
    return count;
}

static mp_uint_t stream_write(mp_obj_t self_in, const void *data, mp_uint_t length, int *error) {
    const stream_t *self = MP_OBJ_TO_PTR(self_in);
    if (self->fd == LINUX_STDIN) {
        *error = MP_EPERM;
        return MP_STREAM_ERROR;
    }
    if (serial && self->buffer) {
        mp_hal_stdout_tx_strn_cooked(data, length);
    } else {
        linux_write_all(serial ? LINUX_STDOUT : self->fd, data, length);
    }
    return length;
}

static mp_uint_t stream_ioctl(mp_obj_t self_in, mp_uint_t request, uintptr_t wanted, int *error) {
    const stream_t *self = MP_OBJ_TO_PTR(self_in);
    if (request == MP_STREAM_CLOSE) {
        return 0;
    }
    if (request != MP_STREAM_POLL) {
        *error = MP_EINVAL;
        return MP_STREAM_ERROR;
    }
    if (self->fd != LINUX_STDIN) {
        return wanted & MP_STREAM_POLL_WR;
    }
    return (wanted & MP_STREAM_POLL_RD) && readable() ? MP_STREAM_POLL_RD : 0;
}

static void text_attribute(mp_obj_t self_in, qstr name, mp_obj_t *result) {
    const stream_t *self = MP_OBJ_TO_PTR(self_in);
    if (result[0] != MP_OBJ_NULL) {
        return; // nothing can be assigned
    }
    if (name == MP_QSTR_buffer) {
        result[0] = MP_OBJ_FROM_PTR(self->buffer);
    } else {
        result[1] = MP_OBJ_SENTINEL; // look among the methods
    }
}

static const mp_rom_map_elem_t methods_table[] = {
    {MP_ROM_QSTR(MP_QSTR_close), MP_ROM_PTR(&mp_stream_close_obj)},
    {MP_ROM_QSTR(MP_QSTR_read), MP_ROM_PTR(&mp_stream_read_obj)},
    {MP_ROM_QSTR(MP_QSTR_readinto), MP_ROM_PTR(&mp_stream_readinto_obj)},
    {MP_ROM_QSTR(MP_QSTR_readline), MP_ROM_PTR(&mp_stream_unbuffered_readline_obj)},
    {MP_ROM_QSTR(MP_QSTR_readlines), MP_ROM_PTR(&mp_stream_unbuffered_readlines_obj)},
    {MP_ROM_QSTR(MP_QSTR_write), MP_ROM_PTR(&mp_stream_write_obj)},
};
static MP_DEFINE_CONST_DICT(methods, methods_table);

static const mp_stream_p_t binary_protocol = {stream_read, stream_write, stream_ioctl, false};
static const mp_stream_p_t text_protocol = {stream_read, stream_write, stream_ioctl, true};
static MP_DEFINE_CONST_OBJ_TYPE(binary_type, MP_QSTR_FileIO, MP_TYPE_FLAG_ITER_IS_STREAM, protocol,
                                &binary_protocol, locals_dict, &methods);
static MP_DEFINE_CONST_OBJ_TYPE(text_type, MP_QSTR_TextIOWrapper, MP_TYPE_FLAG_ITER_IS_STREAM,
                                protocol, &text_protocol, attr, text_attribute, locals_dict,
                                &methods);

static const stream_t binary[] = {
    {{&binary_type}, LINUX_STDIN, NULL},
    {{&binary_type}, LINUX_STDOUT, NULL},
    {{&binary_type}, LINUX_STDERR, NULL},
};
const stream_t mp_sys_stdin_obj = {{&text_type}, LINUX_STDIN, &binary[LINUX_STDIN]};
const stream_t mp_sys_stdout_obj = {{&text_type}, LINUX_STDOUT, &binary[LINUX_STDOUT]};
const stream_t mp_sys_stderr_obj = {{&text_type}, LINUX_STDERR, &binary[LINUX_STDERR]};
