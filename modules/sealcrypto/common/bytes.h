// Moving bytes to and from words, at any alignment. Nothing here branches on the bytes' values.
#ifndef SC_BYTES_H
#define SC_BYTES_H

#include <stdbool.h>

#include "sc_aead.h"

// Marks a kernel, so that what it spills lies below its caller's frame, for sc_scrub_stack.
#define SC_KERNEL __attribute__((noinline))
// Marks a step that -Os would otherwise turn into a call.
#define SC_INLINE static inline __attribute__((always_inline))

// Under 0.7M lx106 instructions of the slowest primitive, AES-256. A power of two.
#define SC_WATCHDOG_BYTES 2048

typedef uint32_t __attribute__((may_alias)) sc_aliasing_word;

// Whether the bytes at `address` can be used as little-endian words directly. It is worth asking:
// the ESP8266 is built with -mforce-l32, which makes each byte load five instructions.
SC_INLINE bool sc_holds_words(uintptr_t address) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && address % 4 == 0;
}

// `count` is 1 to 31.
SC_INLINE uint32_t sc_rotate_right(uint32_t word, unsigned count) {
    return word >> count | word << (32 - count);
}

SC_INLINE uint32_t sc_swap_bytes(uint32_t word) {
    return (sc_rotate_right(word, 8) & 0xff00ff00) | (sc_rotate_right(word, 24) & 0x00ff00ff);
}

SC_INLINE size_t sc_min(size_t a, size_t b) {
    return a < b ? a : b;
}

// Call after each step of a long input, with the bytes done so far.
SC_INLINE void sc_pace_watchdog(size_t done) {
    if (done % SC_WATCHDOG_BYTES == 0) {
        sc_watchdog_hook();
    }
}

SC_INLINE bool sc_aead_too_long(size_t plaintext_length, size_t ad_length) {
    return plaintext_length > SC_AEAD_MAX_BYTES || ad_length > SC_AEAD_MAX_BYTES;
}

SC_INLINE bool sc_is_aes_key_length(size_t length) {
    return length == 16 || length == 24 || length == 32;
}

// These four read and write words as little-endian.
void sc_load_words(uint32_t *words, const uint8_t *bytes, size_t count);
void sc_store_words(uint8_t *bytes, const uint32_t *words, size_t count);
// Loads `length` bytes, at most 4 * `count`, and pads them with zeros.
void sc_load_padded(uint32_t *words, size_t count, const uint8_t *bytes, size_t length);
// `output` is `input` itself, or does not overlap it.
void sc_xor_keystream(uint8_t *output, const uint8_t *input, const uint32_t *keystream,
                      size_t length);

// Where to read `input` from while writing `output`. If they partly overlap, this moves the input
// onto the output, so that the work can be done in place.
const uint8_t *sc_resolve_overlap(uint8_t *output, const uint8_t *input, size_t length);

// Reveals the verdict, but not where the two differ.
bool sc_equal(const uint8_t *a, const uint8_t *b, size_t length);

// Does nothing. It tells the checks that code may branch on these bytes, which came from a secret.
void sc_now_public(const void *bytes, size_t length);

// Zeroes the stack just below the caller's frame, where the kernels that it called spilled
// registers.
void sc_scrub_stack(void);

#endif
