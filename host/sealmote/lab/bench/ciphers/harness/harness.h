// One algorithm in one program. driver.c follows a script, an adapter turns its steps into calls,
// and the linker gives the adapter its algorithm.
#ifndef HARNESS_H
#define HARNESS_H

#include "lw_words.h"
#include "lwcrypto.h"

#define SCRIPT_BYTES 4096 // as in script.py
#define MOST_BYTES 32     // of a key, a nonce or a tag

extern const uint8_t script[SCRIPT_BYTES] LW_ROM;

// What the steps work on. All are LW_ALIGNED but the tag, which follows the data.
extern uint8_t key[MOST_BYTES], nonce[MOST_BYTES], *state, *ad, *data, *tag;
extern size_t key_bytes, nonce_bytes, ad_bytes, data_bytes, tag_bytes;
extern bool verdict; // that a tag was right, or that a schedule needed inverting

// An adapter defines this, which sets the usual nonce_bytes and tag_bytes, and its kind's steps.
size_t state_bytes(void);

static inline size_t aligned(size_t bytes) {
    return (bytes + __alignof__(uint64_t) - 1) & -__alignof__(uint64_t);
}

#ifdef HOSTED
typedef uint64_t ticks;
#else
typedef uint32_t ticks;
#endif

// A target supplies these three. `measure` runs a function on the given stack. The 8 and 16-bit
// chips have no counter that is wide enough, so there it signals the simulator, which prints one.
#define SIMULATOR_COUNTS (__SIZEOF_POINTER__ == 2)
ticks measure(void (*function)(void), uint8_t *stack, uint8_t *stack_end);
void known_loop(void);
void put(char character);

#endif
