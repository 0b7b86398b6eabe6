// Follows a script. script.py says what each command does. A reply is hexadecimal and ends in a
// space, and is "-" in a case that does not fit in RAM.
#include "harness.h"

enum { END, CASE, LOAD, FILL, RUN, SHOW, CHECKSUM, VERDICT, STACK, SPOIL_TAG, REPAINT, KNOWN_LOOP };
enum { KEY, NONCE, AD, DATA, TAG };
enum { PAINT = 0xa5, GUARD_BYTES = 16, STACK_ALIGNMENT = SIMULATOR_COUNTS ? 2 : 16 };
#define MOST_STACK_BYTES 16384

#define STEPS(X)                                                                                   \
    X(init) X(encrypt) X(decrypt) X(invert) X(cbc_encrypt) X(cbc_decrypt) X(ctr) X(update) X(final)
#define DECLARE(name) void step_##name(void) __attribute__((weak));
#define LIST(name) step_##name,
STEPS(DECLARE)
static void (*const steps[])(void) = {STEPS(LIST)};

// The arena holds a case's buffers, and above them the stack that its steps run on.
#ifdef __AVR__
extern uint8_t __heap_start[];
#define arena __heap_start
#define arena_end ((uint8_t *)RAMEND - 64) // the rest is the driver's own stack
#else
static uint8_t arena[RAM_BYTES - 256] __attribute__((aligned(16)));
#define arena_end (arena + sizeof arena)
#endif

static uint8_t *stack, *stack_end;
static size_t deepest_stack; // of the cases so far
static bool fits;

#ifdef HOSTED
#include <stdio.h>
#define next_byte() ((uint8_t)getchar())
#else
static uint8_t next_byte(void) {
    static size_t position;
    return lw_rom8(script + position++);
}
#endif

static uint32_t next_number(void) {
    uint32_t number = 0;
    for (int i = 0; i < 4; i++) {
        number = number << 8 | next_byte();
    }
    return number;
}

static void put_hex(ticks value, int bytes) {
    for (int shift = 8 * bytes - 4; shift >= 0; shift -= 4) {
        uint8_t digit = value >> shift & 15;
        put(digit < 10 ? '0' + digit : 'a' - 10 + digit);
    }
}

static void paint(void) {
    memset(stack, PAINT, stack_end - stack);
}

static void start_case(uint32_t data_length, uint32_t ad_length) {
    size_t state_length = aligned(state_bytes());
    uint32_t needed = state_length + ad_length + data_length + MOST_BYTES + 2 * STACK_ALIGNMENT;
    fits = needed + GUARD_BYTES + deepest_stack <= (size_t)(arena_end - arena);
    if (!fits) {
        return;
    }
    ad_bytes = ad_length, data_bytes = data_length;
    state = arena;
    ad = state + state_length;
    data = ad + aligned(ad_bytes);
    tag = data + data_bytes;
    stack = tag + MOST_BYTES;
    stack_end = arena_end - stack > MOST_STACK_BYTES ? stack + MOST_STACK_BYTES : arena_end;
    stack_end -= (uintptr_t)stack_end % STACK_ALIGNMENT;
    paint();
}

static size_t stack_used(void) {
    const uint8_t *lowest = stack;
    while (lowest < stack_end && *lowest == PAINT) {
        lowest++;
    }
    fits = lowest - stack >= GUARD_BYTES;
    size_t used = stack_end - lowest;
    deepest_stack = used > deepest_stack ? used : deepest_stack;
    return used;
}

static uint8_t *buffer(uint8_t which, size_t **length) {
    switch (which) {
    case KEY:
        return *length = &key_bytes, key;
    case NONCE:
        return *length = &nonce_bytes, nonce;
    case AD:
        return *length = &ad_bytes, ad;
    case DATA:
        return *length = &data_bytes, data;
    default:
        return *length = &tag_bytes, tag;
    }
}

static void load(uint8_t which) {
    size_t *length;
    uint8_t *bytes = buffer(which, &length);
    *length = next_byte();
    for (size_t i = 0; i < *length; i++) {
        uint8_t byte = next_byte();
        if (fits) {
            bytes[i] = byte;
        }
    }
}

static void fill(uint8_t which, uint16_t seed) {
    size_t *length;
    uint8_t *bytes = buffer(which, &length);
    seed |= 0x100; // xorshift never leaves 0
    for (size_t i = 0; fits && i < *length; i++) {
        seed ^= seed << 7, seed ^= seed >> 9, seed ^= seed << 8;
        bytes[i] = seed;
    }
}

static void show(uint8_t which) {
    size_t *length;
    const uint8_t *bytes = buffer(which, &length);
    put_hex(*length, 1);
    for (size_t i = 0; i < *length; i++) {
        put_hex(bytes[i], 1);
    }
}

static uint32_t checksum(void) {
    uint16_t sum = 0, sum_of_sums = 0;
    for (size_t i = 0; i < data_bytes; i++) {
        sum_of_sums += sum += data[i];
    }
    return (uint32_t)sum_of_sums << 16 | sum;
}

static void run(void (*function)(void)) {
    ticks cost = measure(function, stack, stack_end);
    if (!SIMULATOR_COUNTS) {
        put_hex(cost, sizeof cost);
    }
}

static void reply(uint8_t command, uint8_t argument) {
    size_t used = fits && command == STACK ? stack_used() : 0;
    if (!fits) {
        put('-');
    } else if (command == CASE) {
        put_hex(state_bytes() + nonce_bytes + tag_bytes, 2);
    } else if (command == RUN || command == KNOWN_LOOP) {
        run(command == RUN ? steps[argument] : known_loop);
    } else if (command == SHOW) {
        show(argument);
    } else {
        put_hex(command == CHECKSUM ? checksum() : command == STACK ? used : verdict, 4);
    }
    put(' ');
}

int main(void) {
    for (uint8_t command; (command = next_byte()) != END;) {
        uint8_t argument = next_byte();
        if (command == CASE) {
            uint32_t data_length = next_number();
            start_case(data_length, next_number());
        }
        if (command == LOAD) {
            load(argument);
        } else if (command == FILL) {
            fill(argument, next_byte());
        } else if (command != SPOIL_TAG && command != REPAINT) {
            reply(command, argument);
        } else if (fits && command == SPOIL_TAG) {
            tag[0] ^= 1;
        } else if (fits) {
            paint();
        }
    }
    put('\n');
    return 0;
}
