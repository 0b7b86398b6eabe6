// This computer. A tick is a nanosecond.
#define _GNU_SOURCE
#include <stdio.h>
#include <time.h>
#include <ucontext.h>

#include "harness.h"

enum { BATCHES = 5, BATCH_NS = 50000, MOST_REPEATED_BYTES = 65536 };

// A step changes its buffers, so each repeat starts from a copy of them.
static uint8_t saved_nonce[MOST_BYTES], saved[MOST_REPEATED_BYTES];
static size_t saved_bytes;

void nothing(void);

static ticks now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static void restore(void) {
    memcpy(nonce, saved_nonce, sizeof saved_nonce);
    memcpy(state, saved, saved_bytes);
}

static ticks time_calls(void (*volatile function)(void), uint32_t calls) {
    ticks start = now();
    while (calls--) {
        restore();
        function();
    }
    return now() - start;
}

// The fastest batch is the one that other programs disturbed least.
static ticks time_short_call(void (*function)(void)) {
    uint32_t calls = 1;
    while (time_calls(function, calls) < BATCH_NS) {
        calls *= 2;
    }
    ticks best = UINT64_MAX, overhead = UINT64_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        ticks full = time_calls(function, calls), empty = time_calls(nothing, calls);
        best = full < best ? full : best;
        overhead = empty < overhead ? empty : overhead;
    }
    return best > overhead + calls ? (best - overhead) / calls : 1;
}

static ticks time_on_stack(void (*function)(void), uint8_t *stack, uint8_t *stack_end) {
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack.ss_sp = stack;
    callee.uc_stack.ss_size = stack_end - stack;
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    ticks start = now();
    swapcontext(&caller, &callee);
    return now() - start;
}

ticks measure(void (*function)(void), uint8_t *stack, uint8_t *stack_end) {
    saved_bytes = stack - state;
    if (saved_bytes > sizeof saved) {
        return time_on_stack(function, stack, stack_end);
    }
    memcpy(saved_nonce, nonce, sizeof saved_nonce);
    memcpy(saved, state, saved_bytes);
    ticks nanoseconds = time_short_call(function);
    restore();
    time_on_stack(function, stack, stack_end);
    return nanoseconds;
}

// A clock has no count to check.
void known_loop(void) {}

void put(char character) {
    putchar(character);
}
