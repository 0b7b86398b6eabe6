// The Linux system calls that qemu-xtensa passes to the host. Numbers and flags are Xtensa's.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    SYS_OPEN = 8,
    SYS_CLOSE = 9,
    SYS_READ = 12,
    SYS_WRITE = 13,
    SYS_LSEEK = 15,
    SYS_POLL = 16,
    SYS_FTRUNCATE = 23,
    SYS_FLOCK = 56,
    SYS_IOCTL = 66,
    SYS_MPROTECT = 82,
    SYS_SOCKET = 96,
    SYS_SETSOCKOPT = 97,
    SYS_CONNECT = 101,
    SYS_SEND = 108,
    SYS_EXIT_GROUP = 119,
    SYS_GETRANDOM = 338,
    SYS_CLOCK_GETTIME64 = 403,
};

enum { LINUX_STDIN, LINUX_STDOUT, LINUX_STDERR };
enum { LINUX_O_RDONLY = 0, LINUX_O_RDWR = 2, LINUX_O_CREAT = 0100, LINUX_O_NONBLOCK = 04000 };
enum { LINUX_POLLIN = 1, LINUX_POLLOUT = 4, LINUX_POLLERR = 8, LINUX_POLLHUP = 16 };
enum { LINUX_PAGE_BYTES = 4096 };

typedef struct {
    int fd;
    int16_t events;
    int16_t happened;
} linux_pollfd_t;

// LINUX(call, up to five arguments) gives the call's result, or minus an error number.
// Linux's error numbers are MicroPython's MP_E... values.
int linux_syscall(int number, int first, int second, int third, int fourth, int fifth);
#define LINUX(...) LINUX_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0)
#define LINUX_PADDED(number, a, b, c, d, e, ...)                                                   \
    linux_syscall(number, (int)(a), (int)(b), (int)(c), (int)(d), (int)(e))

// Gives the number of bytes read, which is short only at the end of the file, or minus an error.
int linux_read_all(int fd, void *data, size_t length);
// Gives 0, or minus an error.
int linux_write_all(int fd, const void *data, size_t length);
// Gives the events that have happened on `fd`, without waiting.
int linux_ready(int fd, int events);
void linux_random(void *data, size_t length);
const char *linux_error_text(int result);
__attribute__((noreturn)) void linux_exit(int status);
