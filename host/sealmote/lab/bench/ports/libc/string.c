// A word at a time where the chip allows: anywhere on a Cortex-M3, at even addresses on an MSP430.
#include <stdint.h>
#include <string.h>

#ifdef __arm__
typedef unsigned __attribute__((may_alias, aligned(1))) word;
#define WORDWISE(addresses) 1
#else
typedef unsigned __attribute__((may_alias)) word;
#define WORDWISE(addresses) ((addresses) % sizeof(word) == 0)
#endif

void *memcpy(void *to, const void *from, size_t length) {
    uint8_t *out = to;
    const uint8_t *in = from;
    if (WORDWISE((uintptr_t)to | (uintptr_t)from)) {
        for (; length >= sizeof(word); length -= sizeof(word)) {
            *(word *)out = *(const word *)in;
            out += sizeof(word), in += sizeof(word);
        }
    }
    while (length--) {
        *out++ = *in++;
    }
    return to;
}

void *memmove(void *to, const void *from, size_t length) {
    if ((uintptr_t)to - (uintptr_t)from >= length) {
        return memcpy(to, from, length); // which goes upwards
    }
    while (to != from && length--) {
        ((uint8_t *)to)[length] = ((const uint8_t *)from)[length];
    }
    return to;
}

void *memset(void *to, int value, size_t length) {
    uint8_t *out = to;
    if (WORDWISE((uintptr_t)to)) {
        unsigned pattern = (uint8_t)value;
        for (unsigned bits = 8; bits < 8 * sizeof(word); bits *= 2) {
            pattern |= pattern << bits;
        }
        for (; length >= sizeof(word); length -= sizeof(word), out += sizeof(word)) {
            *(word *)out = pattern;
        }
    }
    while (length--) {
        *out++ = value;
    }
    return to;
}
