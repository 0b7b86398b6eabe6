#include "linux.h"

#include "py/mperrno.h"

#include "console.h"

int linux_read_all(int fd, void *data, size_t length) {
    size_t done = 0;
    while (done < length) {
        int count = LINUX(SYS_READ, fd, (char *)data + done, length - done);
        if (count < 0) {
            return count;
        }
        if (count == 0) {
            break;
        }
        done += count;
    }
    return done;
}

int linux_write_all(int fd, const void *data, size_t length) {
    for (size_t done = 0; done < length;) {
        int count = LINUX(SYS_WRITE, fd, (const char *)data + done, length - done);
        if (count == -MP_EAGAIN) {
            linux_pollfd_t writable = {fd, LINUX_POLLOUT, 0};
            LINUX(SYS_POLL, &writable, 1, -1);
        } else if (count < 0) {
            return count;
        } else {
            done += count;
        }
    }
    return 0;
}

int linux_ready(int fd, int events) {
    linux_pollfd_t question = {fd, events, 0};
    return LINUX(SYS_POLL, &question, 1, 0) > 0 ? question.happened : 0;
}

void linux_random(void *data, size_t length) {
    for (size_t done = 0; done < length;) {
        int count = LINUX(SYS_GETRANDOM, (char *)data + done, length - done, 0);
        if (count < 0) {
            fail("the host gave no random bytes: %s", linux_error_text(count));
        }
        done += count;
    }
}

volatile uint32_t *random_register(void) {
    static uint32_t word;
    linux_random(&word, sizeof word);
    return &word;
}

const char *linux_error_text(int result) {
    switch (-result) {
    case MP_ENOENT:
    case MP_ENOTDIR:
        return "no such file or folder";
    case MP_EPERM:
    case MP_EACCES:
    case MP_EROFS:
        return "permission denied";
    case MP_EISDIR:
        return "it is a folder";
    case MP_ENOSPC:
        return "no space is left";
    default:
        return "the system refused";
    }
}

void linux_exit(int status) {
    LINUX(SYS_EXIT_GROUP, status);
    __builtin_unreachable();
}
