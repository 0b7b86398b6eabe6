// Prints, in hexadecimal: the ticks of a known loop, the job's ticks, its stack, and its output.
#include "bench.h"

#define PAINT 0xa5c3e187u

uint8_t output[144] __attribute__((aligned(4)));
static uint32_t stack[STACK_WORDS] __attribute__((aligned(16)));

void nothing(void) {}

void sc_watchdog_hook(void) {}

static void put_hex(uint32_t value, int digits) {
    while (digits--) {
        put("0123456789abcdef"[value >> 4 * digits & 15]);
    }
}

static void put_field(uint32_t value) {
    put_hex(value, 8);
    put(' ');
}

int main(void) {
    put_field(measure(known_loop, stack, stack + STACK_WORDS));
    for (volatile size_t i = 0; i < sizeof message; i++) {
        output[i] = message[i];
    }
    prepare();
    for (volatile uint32_t *word = stack; word < stack + STACK_WORDS; word++) {
        *word = PAINT;
    }
    put_field(measure(job, stack, stack + STACK_WORDS));
    size_t untouched = 0;
    while (untouched < STACK_WORDS && stack[untouched] == PAINT) {
        untouched++;
    }
    put_field(4 * (STACK_WORDS - untouched));
    for (size_t i = 0; i < sizeof output; i++) {
        put_hex(output[i], 2);
    }
    put('\n');
    return 0;
}
