#include "bytes.h"

#include <string.h>

SC_INLINE uint8_t byte_of(const uint32_t *words, size_t index) {
    return (uint8_t)(words[index / 4] >> (8 * (index % 4)));
}

// As if the memory were read. Unlike `volatile`, this adds no barrier instruction on Xtensa.
SC_INLINE void keep_stores(const void *address) {
    __asm__ volatile("" : : "r"(address) : "memory");
}

// Not memset, which some C libraries for RV32 do a byte at a time.
void sc_wipe(void *secret, size_t length) {
    uint8_t *next = secret;
    if ((uintptr_t)next % 4 == 0) {
        for (; length >= 16; length -= 16, next += 16) {
            sc_aliasing_word *words = (sc_aliasing_word *)next;
            words[0] = 0;
            words[1] = 0;
            words[2] = 0;
            words[3] = 0;
            keep_stores(words);
        }
    }
    for (; length != 0; length--) {
        *next++ = 0;
        keep_stores(next);
    }
}

SC_KERNEL void sc_scrub_stack(void) {
#ifdef __XTENSA_WINDOWED_ABI__
    uintptr_t below[128]; // every frame there also holds up to 32 bytes of spilled window
#else
    uintptr_t below[64];
#endif
    sc_wipe(below, sizeof below);
}

void sc_load_words(uint32_t *words, const uint8_t *bytes, size_t count) {
    const uint32_t *end = words + count;
    if (sc_holds_words((uintptr_t)bytes)) {
        for (; words != end; bytes += 4) {
            *words++ = *(const sc_aliasing_word *)bytes;
        }
    }
    for (; words != end; bytes += 4) {
        *words++ = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
                   (uint32_t)bytes[3] << 24;
    }
}

void sc_store_words(uint8_t *bytes, const uint32_t *words, size_t count) {
    const uint32_t *end = words + count;
    if (sc_holds_words((uintptr_t)bytes)) {
        for (; words != end; bytes += 4) {
            *(sc_aliasing_word *)bytes = *words++;
        }
    }
    for (; words != end; bytes += 4) {
        uint32_t word = *words++;
        bytes[0] = (uint8_t)word;
        bytes[1] = (uint8_t)(word >> 8);
        bytes[2] = (uint8_t)(word >> 16);
        bytes[3] = (uint8_t)(word >> 24);
    }
}

void sc_load_padded(uint32_t *words, size_t count, const uint8_t *bytes, size_t length) {
    size_t whole = length / 4;
    sc_load_words(words, bytes, whole);
    for (size_t i = whole; i < count; i++) {
        words[i] = 0;
    }
    for (size_t i = 4 * whole; i < length; i++) {
        words[whole] |= (uint32_t)bytes[i] << (8 * (i % 4));
    }
}

void sc_xor_keystream(uint8_t *output, const uint8_t *input, const uint32_t *keystream,
                      size_t length) {
    if (sc_holds_words((uintptr_t)output | (uintptr_t)input)) {
        for (const uint8_t *end = input + (length & ~(size_t)3); input != end;
             input += 4, output += 4) {
            *(sc_aliasing_word *)output = *(const sc_aliasing_word *)input ^ *keystream++;
        }
        length %= 4;
    }
    for (size_t i = 0; i < length; i++) {
        output[i] = input[i] ^ byte_of(keystream, i);
    }
}

const uint8_t *sc_resolve_overlap(uint8_t *output, const uint8_t *input, size_t length) {
    uintptr_t ahead = (uintptr_t)output - (uintptr_t)input;
    if (ahead != 0 && (ahead < length || -ahead < length)) {
        return memmove(output, input, length);
    }
    return input;
}

bool sc_equal(const uint8_t *a, const uint8_t *b, size_t length) {
    uint32_t difference = 0;
    for (size_t i = 0; i < length; i++) {
        difference |= a[i] ^ b[i];
        __asm__("" : "+r"(difference)); // or the compiler could stop once every bit is set
    }
    return (difference - 1) >> 31;
}

void sc_now_public(const void *bytes, size_t length) {
    (void)bytes, (void)length;
}
