// What each ML-KEM call leaves on the stack.
#include "protocol.h"

#include <string.h>

#include "sc_mlkem.h"

enum { WATCHED_BYTES = 6000, PAINT = 0xc5 };

static sc_mlkem768_key key;
static uint8_t seed[SC_MLKEM768_SEED_BYTES], secret[SC_MLKEM768_SECRET_BYTES];
static uint8_t ciphertext[SC_MLKEM768_CIPHERTEXT_BYTES], stack_copy[WATCHED_BYTES];

void sc_watchdog_hook(void) {}

static void generate(void) {
    sc_mlkem768_generate(&key, seed);
}

static void encapsulate(void) {
    sc_mlkem768_encapsulate(secret, ciphertext, key.public_key, seed);
}

static void decapsulate(void) {
    sc_mlkem768_decapsulate(secret, &key, ciphertext);
}

static __attribute__((noinline)) void watch(void (*call)(void)) {
    volatile uint8_t *watched = __builtin_alloca(1);
    __asm__("" : "+r"(watched));
    watched -= WATCHED_BYTES + 16;
    for (unsigned i = 0; i < WATCHED_BYTES; i++) {
        watched[i] = PAINT;
    }
    call();
    for (unsigned i = 0; i < WATCHED_BYTES; i++) {
        stack_copy[i] = watched[i];
    }
}

// Takes a seed, and which call to watch. Gives the stack, deepest byte first.
static sc_status stack_after(const buffer *in) {
    static void (*const calls[])(void) = {generate, encapsulate, decapsulate};
    memcpy(seed, in[0].bytes, sizeof seed);
    generate();
    encapsulate();
    watch(calls[integer(in[1])]);
    memcpy(result(WATCHED_BYTES), stack_copy, WATCHED_BYTES);
    return SC_OK;
}

const command commands[] = {COMMAND(stack_after), {NULL, NULL}};
