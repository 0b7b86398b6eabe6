// The board's time advances by its cycles while it works, and by the host's time while it waits.
// So a timing with no wait in it is the same on any computer.
#include "pace.h"

#include <stdio.h>
#include <time.h>

#include "../emulator/clock_model.h"
#include "../emulator/linux.h"
#include "cycles.h"

#define SECOND_NS INT64_C(1000000000)
// The host has not kept pace if, in a second or more of work, it fell behind by over a quarter.
#define JUDGED_WORK_NS SECOND_NS
enum { MOST_LATENESS_PCT = 25 };

static uintptr_t memory_offset;
static clock_model_t model;
static int64_t board_ns, worked_ns, late_ns;
static uint64_t cycles_spent, sockets; // a bit for each descriptor that has sent
static uint32_t arguments[3];

static int64_t host_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND_NS + now.tv_nsec;
}

static void spend_cycles(void) {
    int64_t ns = (cycles_at(model.mhz) - cycles_spent) * 1000 / model.mhz;
    cycles_spent = cycles_at(model.mhz);
    board_ns += ns;
    worked_ns += ns;
}

static void await_board(void) {
    struct timespec until = {board_ns / SECOND_NS, board_ns % SECOND_NS};
    while (host_ns(CLOCK_MONOTONIC) < board_ns) {
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
}

// Gives the nanoseconds that the board's clock had fallen behind.
static int64_t catch_up(void) {
    int64_t behind_ns = host_ns(CLOCK_MONOTONIC) - board_ns;
    behind_ns = behind_ns > 0 ? behind_ns : 0;
    board_ns += behind_ns;
    return behind_ns;
}

static void judge_pace(int64_t behind_ns) {
    late_ns += behind_ns;
    if (worked_ns < JUDGED_WORK_NS) {
        return;
    }
    if (!model.has_lagged && 100 * late_ns > MOST_LATENESS_PCT * worked_ns) {
        model.has_lagged = true;
        fprintf(stderr,
                "warning: this computer took %.1f times as long as the modelled chip, so transport"
                " delays are too long; key and cipher times still hold\n",
                1 + (double)late_ns / worked_ns);
    }
    worked_ns = late_ns = 0;
}

static bool is_a_wait(int64_t call) {
    return call == SYS_POLL && arguments[2] != 0;
}

static void calling(uint64_t id, unsigned cpu, int64_t call, uint64_t first, uint64_t second,
                    uint64_t third, uint64_t a4, uint64_t a5, uint64_t a6, uint64_t a7,
                    uint64_t a8) {
    (void)id, (void)cpu, (void)a4, (void)a5, (void)a6, (void)a7, (void)a8;
    arguments[0] = first, arguments[1] = second, arguments[2] = third;
    spend_cycles();
    if (call != SYS_CLOCK_GETTIME64 && call != SYS_GETRANDOM) {
        await_board();
    }
    if (is_a_wait(call) || call == SYS_EXIT_GROUP) {
        judge_pace(catch_up());
    } else if (call == SYS_SEND || call == SYS_CLOSE) {
        uint64_t bit = first < 64 ? UINT64_C(1) << first : 0;
        sockets = call == SYS_SEND ? sockets | bit : sockets & ~bit;
    }
}

static void returned(uint64_t id, unsigned cpu, int64_t call, int64_t result) {
    (void)id, (void)cpu;
    if (call == SYS_CLOCK_GETTIME64) {
        int64_t ns = board_ns, *answer = (int64_t *)(memory_offset + arguments[1]);
        if (arguments[0] == CLOCK_REALTIME) {
            ns += host_ns(CLOCK_REALTIME) - host_ns(CLOCK_MONOTONIC);
        }
        answer[0] = ns / SECOND_NS, answer[1] = ns % SECOND_NS;
    } else if (call == SYS_IOCTL && arguments[1] == CLOCK_MODEL_REQUEST) {
        clock_model_t *asked = (clock_model_t *)(memory_offset + arguments[2]);
        model.mhz = asked->mhz ? asked->mhz : model.mhz;
        cycles_spent = cycles_at(model.mhz);
        *asked = model;
    } else if (is_a_wait(call)) {
        catch_up();
    } else if (call == SYS_READ && result > 0 && arguments[0] < 64 && sockets >> arguments[0] & 1) {
        judge_pace(catch_up()); // or a reply could come before it was sent
    }
}

void pace_begin(uint64_t plugin, unsigned mhz) {
    model.mhz = mhz;
    board_ns = host_ns(CLOCK_MONOTONIC);
    qemu_plugin_register_vcpu_syscall_cb(plugin, calling);
    qemu_plugin_register_vcpu_syscall_ret_cb(plugin, returned);
}

void pace_locate_memory(uintptr_t offset) {
    memory_offset = offset;
}
