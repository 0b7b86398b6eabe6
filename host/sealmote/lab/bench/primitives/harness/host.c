// This computer. A tick is a nanosecond.
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>

#include "bench.h"

enum { BATCHES = 15, BATCH_NS = 2000000 };

static uint64_t time_calls(void (*function)(void), uint32_t calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    while (calls--) {
        function();
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (end.tv_sec - start.tv_sec) * 1000000000LL + (end.tv_nsec - start.tv_nsec);
}

// The fastest batch is the one that other programs disturbed least.
static uint32_t time_one_call(void (*function)(void)) {
    uint32_t calls = 1;
    while (time_calls(function, calls) < BATCH_NS) {
        calls *= 2;
    }
    uint64_t best = UINT64_MAX;
    for (int batch = 0; batch < BATCHES; batch++) {
        uint64_t elapsed = time_calls(function, calls);
        best = elapsed < best ? elapsed : best;
    }
    return best / calls;
}

uint32_t measure(void (*function)(void), uint32_t *stack, uint32_t *stack_end) {
    static ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack.ss_sp = stack;
    callee.uc_stack.ss_size = (stack_end - stack) * sizeof *stack;
    callee.uc_link = &caller;
    makecontext(&callee, function, 0);
    swapcontext(&caller, &callee);
    uint8_t first_output[sizeof output];
    memcpy(first_output, output, sizeof output);
    uint32_t nanoseconds = time_one_call(function);
    memcpy(output, first_output, sizeof output);
    return nanoseconds;
}

// A clock has no count to check.
void known_loop(void) {}

void put(char character) {
    putchar(character);
}
