#include "events.h"

#include "py/runtime.h"

#include "console.h"
#include "linux.h"

// The VM calls its hook every ten jumps, and asking the host for input costs far more than that.
enum { HOOKS_BETWEEN_INPUT_CHECKS = 256 };

static linux_pollfd_t watched[16];
static size_t watched_count;

void events_watch(int fd, int events) {
    for (size_t i = 0; i < watched_count; i++) {
        if (watched[i].fd == fd) {
            watched[i].events |= events;
            return;
        }
    }
    if (watched_count < MP_ARRAY_SIZE(watched)) {
        watched[watched_count++] = (linux_pollfd_t){fd, events, 0};
    }
}

void events_wait(int timeout_ms) {
    console_watch_for_interrupt();
    if (watched_count == MP_ARRAY_SIZE(watched) && timeout_ms != 0) {
        timeout_ms = 1; // some descriptor may have been left out
    }
    LINUX(SYS_POLL, watched, watched_count, timeout_ms);
    watched_count = 0;
    console_check_for_interrupt();
}

void events_check_now_and_then(void) {
    static unsigned calls;
    if (++calls % HOOKS_BETWEEN_INPUT_CHECKS == 0) {
        console_check_for_interrupt();
    }
}

// On the ESP8266 this runs the SDK's tasks and feeds its watchdog.
bool ets_loop_iter(void) {
    events_check_now_and_then();
    return false;
}
