// The `socket` module, for clients: the host's sockets, under the rules of extmod/modlwip.c.
#include <string.h>

#include "py/mperrno.h"
#include "py/mphal.h"
#include "py/runtime.h"
#include "py/stream.h"
#include "shared/netutils/netutils.h"

#include "events.h"
#include "linux.h"

// The same on the chip and in Linux.
enum { AF_INET = 2, SOCK_STREAM = 1, SOCK_DGRAM = 2, SOL_SOCKET = 1, IPPROTO_TCP = 6 };
// lwIP's own.
enum { SO_REUSEADDR = 4, TCP_NODELAY = 0x40, NAME_NOT_FOUND = -2, SEGMENT_BYTES = 1460 };
enum { LINUX_TCP_NODELAY = 1, LINUX_MSG_NOSIGNAL = 0x4000 };
enum { NO_TIMEOUT = -1 };

typedef struct {
    uint16_t family;
    uint8_t port[2], ip[4], padding[8];
} linux_address_t;

typedef struct {
    mp_obj_base_t base;
    int fd;
    int kind;
    int timeout_ms; // 0 never waits
    // 0 while it connects or is connected. Any other state is the error that I/O now gives:
    // ENOTCONN when new, EBADF when closed, or what broke the connection.
    int fault;
} socket_t;

// lwIP cannot tell a refusal from a reset.
static int record_fault(socket_t *self, int result) {
    bool reset = result == -MP_ECONNREFUSED || result == -MP_EPIPE;
    return self->fault = reset ? MP_ECONNRESET : -result;
}

// Sending nothing draws out an error that the host holds for the socket.
static void collect_fault(socket_t *self) {
    int result = LINUX(SYS_SEND, self->fd, "", 0, LINUX_MSG_NOSIGNAL);
    if (result < 0 && result != -MP_EAGAIN) {
        record_fault(self, result);
    }
}

// Gives false if the socket's timeout passes first.
static bool wait_for(socket_t *self, int events) {
    uint32_t start = mp_hal_ticks_ms();
    while (!linux_ready(self->fd, events)) {
        int left_ms = self->timeout_ms - (mp_hal_ticks_ms() - start);
        if (self->timeout_ms == 0 || (self->timeout_ms != NO_TIMEOUT && left_ms < 0)) {
            return false;
        }
        events_watch(self->fd, events);
        mp_event_wait_ms(self->timeout_ms == NO_TIMEOUT ? NO_TIMEOUT : left_ms + 1);
    }
    return true;
}

// Moves at most one segment, as the chip's small buffers would, so callers see short counts.
static mp_uint_t transfer(socket_t *self, int events, const void *data, size_t length, int *error) {
    length = MIN(length, SEGMENT_BYTES);
    while (!self->fault) {
        int count = events == LINUX_POLLIN
                        ? LINUX(SYS_READ, self->fd, data, length)
                        : LINUX(SYS_SEND, self->fd, data, length, LINUX_MSG_NOSIGNAL);
        if (count >= 0) {
            return count;
        }
        if (count != -MP_EAGAIN) {
            record_fault(self, count);
        } else if (!wait_for(self, events)) {
            *error = self->timeout_ms == 0 ? MP_EAGAIN : MP_ETIMEDOUT;
            return MP_STREAM_ERROR;
        }
    }
    *error = self->fault;
    return MP_STREAM_ERROR;
}

static mp_uint_t transfer_or_raise(mp_obj_t self_in, int events, const void *data, size_t length) {
    socket_t *self = MP_OBJ_TO_PTR(self_in);
    int error = self->fault;
    if (error && error != MP_ENOTCONN) {
        self->fault = MP_EBADF; // send and recv report a stored error once
        mp_raise_OSError(error);
    }
    mp_uint_t count = transfer(self, events, data, length, &error);
    if (count == MP_STREAM_ERROR) {
        mp_raise_OSError(error);
    }
    return count;
}

static mp_uint_t socket_read(mp_obj_t self, void *data, mp_uint_t length, int *error) {
    return transfer(MP_OBJ_TO_PTR(self), LINUX_POLLIN, data, length, error);
}

static mp_uint_t socket_write(mp_obj_t self, const void *data, mp_uint_t length, int *error) {
    return transfer(MP_OBJ_TO_PTR(self), LINUX_POLLOUT, data, length, error);
}

static mp_uint_t poll_socket(socket_t *self, mp_uint_t wanted) {
    if (!self->fault) {
        // MicroPython's flags for reading and writing have Linux's values.
        int events = wanted & (MP_STREAM_POLL_RD | MP_STREAM_POLL_WR);
        int happened = linux_ready(self->fd, events);
        if (happened & (LINUX_POLLERR | LINUX_POLLHUP)) {
            collect_fault(self);
        } else if (!happened) {
            events_watch(self->fd, events);
        }
        wanted = self->fault ? wanted : (mp_uint_t)(happened & events);
    }
    switch (self->fault) {
    case 0:
        return wanted;
    case MP_ENOTCONN:
    case MP_ECONNRESET:
        return (wanted & MP_STREAM_POLL_WR) | MP_STREAM_POLL_HUP;
    case MP_EBADF:
        return MP_STREAM_POLL_NVAL;
    default:
        return MP_STREAM_POLL_ERR;
    }
}

static mp_uint_t socket_ioctl(mp_obj_t self_in, mp_uint_t request, uintptr_t wanted, int *error) {
    socket_t *self = MP_OBJ_TO_PTR(self_in);
    if (request == MP_STREAM_POLL) {
        return poll_socket(self, wanted);
    }
    if (request != MP_STREAM_CLOSE) {
        *error = MP_EINVAL;
        return MP_STREAM_ERROR;
    }
    if (self->fd >= 0) {
        LINUX(SYS_CLOSE, self->fd);
    }
    self->fd = -1;
    self->fault = MP_EBADF;
    return 0;
}

static mp_obj_t socket_new(const mp_obj_type_t *type, size_t count, size_t keywords,
                           const mp_obj_t *arguments) {
    mp_arg_check_num(count, keywords, 0, 4, false);
    int kind = count >= 2 ? mp_obj_get_int(arguments[1]) : SOCK_STREAM;
    if (kind != SOCK_STREAM && kind != SOCK_DGRAM) {
        mp_raise_NotImplementedError(MP_ERROR_TEXT("the emulated board has only TCP and UDP"));
    }
    socket_t *self = mp_obj_malloc_with_finaliser(socket_t, type);
    self->fd = LINUX(SYS_SOCKET, AF_INET, kind | LINUX_O_NONBLOCK, 0);
    self->kind = kind;
    self->timeout_ms = NO_TIMEOUT;
    self->fault = MP_ENOTCONN;
    if (self->fd < 0) {
        mp_raise_OSError(MP_ENOMEM);
    }
    return MP_OBJ_FROM_PTR(self);
}

static mp_obj_t socket_connect(mp_obj_t self_in, mp_obj_t peer) {
    socket_t *self = MP_OBJ_TO_PTR(self_in);
    if (self->fault != MP_ENOTCONN) {
        bool connected = !self->fault && linux_ready(self->fd, LINUX_POLLOUT);
        mp_raise_OSError(self->fault ? MP_EBADF : connected ? MP_EISCONN : MP_EALREADY);
    }
    linux_address_t address = {.family = AF_INET};
    mp_uint_t port = netutils_parse_inet_addr(peer, address.ip, NETUTILS_BIG);
    address.port[0] = port >> 8;
    address.port[1] = port;
    int result = LINUX(SYS_CONNECT, self->fd, &address, sizeof address);
    self->fault = 0;
    if (result < 0 && result != -MP_EINPROGRESS) {
        mp_raise_OSError(record_fault(self, result));
    }
    if (self->kind == SOCK_DGRAM) {
        return mp_const_none;
    }
    // No answer can reach the chip before its connect returns, however near the server is.
    if (self->timeout_ms == 0) {
        mp_raise_OSError(MP_EINPROGRESS);
    }
    if (!wait_for(self, LINUX_POLLOUT)) {
        mp_raise_OSError(MP_ETIMEDOUT);
    }
    collect_fault(self);
    if (self->fault) {
        mp_raise_OSError(self->fault);
    }
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_2(socket_connect_obj, socket_connect);

static mp_obj_t socket_send(mp_obj_t self, mp_obj_t data_in) {
    mp_buffer_info_t data;
    mp_get_buffer_raise(data_in, &data, MP_BUFFER_READ);
    return MP_OBJ_NEW_SMALL_INT(transfer_or_raise(self, LINUX_POLLOUT, data.buf, data.len));
}
static MP_DEFINE_CONST_FUN_OBJ_2(socket_send_obj, socket_send);

static mp_obj_t socket_sendall(mp_obj_t self, mp_obj_t data_in) {
    mp_buffer_info_t data;
    mp_get_buffer_raise(data_in, &data, MP_BUFFER_READ);
    for (size_t sent = 0; sent < data.len;) {
        sent += transfer_or_raise(self, LINUX_POLLOUT, (char *)data.buf + sent, data.len - sent);
    }
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_2(socket_sendall_obj, socket_sendall);

static mp_obj_t socket_recv(mp_obj_t self, mp_obj_t length) {
    vstr_t data;
    vstr_init_len(&data, MAX(mp_obj_get_int(length), 0));
    data.len = transfer_or_raise(self, LINUX_POLLIN, data.buf, data.len);
    return mp_obj_new_bytes_from_vstr(&data);
}
static MP_DEFINE_CONST_FUN_OBJ_2(socket_recv_obj, socket_recv);

static mp_obj_t socket_settimeout(mp_obj_t self_in, mp_obj_t seconds) {
    socket_t *self = MP_OBJ_TO_PTR(self_in);
    self->timeout_ms =
        seconds == mp_const_none ? NO_TIMEOUT : (int)(1000 * mp_obj_get_float(seconds));
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_2(socket_settimeout_obj, socket_settimeout);

// This erases the timeout, as on the chip. The unix port would keep it.
static mp_obj_t socket_setblocking(mp_obj_t self_in, mp_obj_t blocking) {
    socket_t *self = MP_OBJ_TO_PTR(self_in);
    self->timeout_ms = mp_obj_is_true(blocking) ? NO_TIMEOUT : 0;
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_2(socket_setblocking_obj, socket_setblocking);

// The chip ignores the level, and only warns of an option that it lacks.
static mp_obj_t socket_setsockopt(size_t count, const mp_obj_t *arguments) {
    socket_t *self = MP_OBJ_TO_PTR(arguments[0]);
    int option = mp_obj_get_int(arguments[2]);
    if (option == TCP_NODELAY) {
        int value = mp_obj_get_int(arguments[3]);
        LINUX(SYS_SETSOCKOPT, self->fd, IPPROTO_TCP, LINUX_TCP_NODELAY, &value, sizeof value);
    } else if (option != SO_REUSEADDR) {
        mp_print_str(&mp_plat_print, "Warning: lwip.setsockopt() not implemented\n");
    }
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(socket_setsockopt_obj, 4, 4, socket_setsockopt);

static const mp_rom_map_elem_t methods_table[] = {
    {MP_ROM_QSTR(MP_QSTR___del__), MP_ROM_PTR(&mp_stream_close_obj)},
    {MP_ROM_QSTR(MP_QSTR_close), MP_ROM_PTR(&mp_stream_close_obj)},
    {MP_ROM_QSTR(MP_QSTR_connect), MP_ROM_PTR(&socket_connect_obj)},
    {MP_ROM_QSTR(MP_QSTR_read), MP_ROM_PTR(&mp_stream_read_obj)},
    {MP_ROM_QSTR(MP_QSTR_readinto), MP_ROM_PTR(&mp_stream_readinto_obj)},
    {MP_ROM_QSTR(MP_QSTR_readline), MP_ROM_PTR(&mp_stream_unbuffered_readline_obj)},
    {MP_ROM_QSTR(MP_QSTR_recv), MP_ROM_PTR(&socket_recv_obj)},
    {MP_ROM_QSTR(MP_QSTR_send), MP_ROM_PTR(&socket_send_obj)},
    {MP_ROM_QSTR(MP_QSTR_sendall), MP_ROM_PTR(&socket_sendall_obj)},
    {MP_ROM_QSTR(MP_QSTR_setblocking), MP_ROM_PTR(&socket_setblocking_obj)},
    {MP_ROM_QSTR(MP_QSTR_setsockopt), MP_ROM_PTR(&socket_setsockopt_obj)},
    {MP_ROM_QSTR(MP_QSTR_settimeout), MP_ROM_PTR(&socket_settimeout_obj)},
    {MP_ROM_QSTR(MP_QSTR_write), MP_ROM_PTR(&mp_stream_write_obj)},
};
static MP_DEFINE_CONST_DICT(methods, methods_table);
static const mp_stream_p_t stream_protocol = {socket_read, socket_write, socket_ioctl, false};
static MP_DEFINE_CONST_OBJ_TYPE(socket_type, MP_QSTR_socket, MP_TYPE_FLAG_NONE, make_new,
                                socket_new, protocol, &stream_protocol, locals_dict, &methods);

static bool parse_dotted_quad(const char *text, uint8_t ip[4]) {
    for (int part = 0; part < 4; part++) {
        unsigned value = 0;
        const char *start = text;
        for (; unichar_isdigit(*text) && value <= 255; text++) {
            value = value * 10 + (*text - '0');
        }
        if (text == start || value > 255 || *text++ != (part < 3 ? '.' : '\0')) {
            return false;
        }
        ip[part] = value;
    }
    return true;
}

// There is no DNS: any name but "localhost" fails as an unknown one does on the chip.
static mp_obj_t getaddrinfo(size_t count, const mp_obj_t *arguments) {
    const char *host = mp_obj_str_get_str(arguments[0]);
    // Of family, kind, protocol and flags, lwip_getaddrinfo takes only these values, or zero.
    static const mp_int_t supported[] = {AF_INET, SOCK_STREAM, 0, 0};
    for (size_t i = 2; i < count; i++) {
        mp_int_t given = mp_obj_get_int(arguments[i]);
        if (given && given != supported[i - 2]) {
            mp_warning(MP_WARN_CAT(RuntimeWarning), "unsupported getaddrinfo constraints");
            break;
        }
    }
    uint8_t ip[4];
    if (!parse_dotted_quad(strcmp(host, "localhost") ? host : "127.0.0.1", ip)) {
        mp_raise_OSError(NAME_NOT_FOUND);
    }
    mp_obj_t fields[] = {
        MP_OBJ_NEW_SMALL_INT(AF_INET),
        MP_OBJ_NEW_SMALL_INT(SOCK_STREAM),
        MP_OBJ_NEW_SMALL_INT(0),
        MP_OBJ_NEW_QSTR(MP_QSTR_),
        netutils_format_inet_addr(ip, mp_obj_get_int(arguments[1]), NETUTILS_BIG),
    };
    mp_obj_t answer = mp_obj_new_tuple(MP_ARRAY_SIZE(fields), fields);
    return mp_obj_new_list(1, &answer);
}
static MP_DEFINE_CONST_FUN_OBJ_VAR_BETWEEN(getaddrinfo_obj, 2, 6, getaddrinfo);

static const mp_rom_map_elem_t globals_table[] = {
    {MP_ROM_QSTR(MP_QSTR___name__), MP_ROM_QSTR(MP_QSTR_socket)},
    {MP_ROM_QSTR(MP_QSTR_getaddrinfo), MP_ROM_PTR(&getaddrinfo_obj)},
    {MP_ROM_QSTR(MP_QSTR_socket), MP_ROM_PTR(&socket_type)},
    {MP_ROM_QSTR(MP_QSTR_AF_INET), MP_ROM_INT(AF_INET)},
    {MP_ROM_QSTR(MP_QSTR_IPPROTO_TCP), MP_ROM_INT(IPPROTO_TCP)},
    {MP_ROM_QSTR(MP_QSTR_SOCK_DGRAM), MP_ROM_INT(SOCK_DGRAM)},
    {MP_ROM_QSTR(MP_QSTR_SOCK_STREAM), MP_ROM_INT(SOCK_STREAM)},
    {MP_ROM_QSTR(MP_QSTR_SOL_SOCKET), MP_ROM_INT(SOL_SOCKET)},
    {MP_ROM_QSTR(MP_QSTR_SO_REUSEADDR), MP_ROM_INT(SO_REUSEADDR)},
    {MP_ROM_QSTR(MP_QSTR_TCP_NODELAY), MP_ROM_INT(TCP_NODELAY)},
};
static MP_DEFINE_CONST_DICT(globals, globals_table);
const mp_obj_module_t socket_module = {{&mp_type_module}, (mp_obj_dict_t *)&globals};
MP_REGISTER_EXTENSIBLE_MODULE(MP_QSTR_socket, socket_module);
