// The rarer helpers that clang calls on an MSP430: 64-bit shifts, and 16-bit division.
#include <stdint.h>

typedef union {
    uint64_t whole;
    struct {
        uint32_t low, high;
    };
} halves;

uint64_t __ashldi3(uint64_t value, int count) {
    halves x = {value};
    if (count >= 32) {
        x.high = x.low << (count - 32), x.low = 0;
    } else if (count) {
        x.high = x.high << count | x.low >> (32 - count), x.low <<= count;
    }
    return x.whole;
}

uint64_t __lshrdi3(uint64_t value, int count) {
    halves x = {value};
    if (count >= 32) {
        x.low = x.high >> (count - 32), x.high = 0;
    } else if (count) {
        x.low = x.low >> count | x.high << (32 - count), x.high >>= count;
    }
    return x.whole;
}

static inline __attribute__((always_inline)) unsigned divide(unsigned *rest, unsigned divisor) {
    unsigned quotient = 0, bit = 1;
    while (divisor < *rest && divisor < 0x8000) {
        divisor <<= 1, bit <<= 1;
    }
    for (; bit; divisor >>= 1, bit >>= 1) {
        if (*rest >= divisor) {
            *rest -= divisor, quotient |= bit;
        }
    }
    return quotient;
}

unsigned __mspabi_divu(unsigned dividend, unsigned divisor) {
    return divide(&dividend, divisor);
}

unsigned __mspabi_remu(unsigned dividend, unsigned divisor) {
    divide(&dividend, divisor);
    return dividend;
}

static unsigned magnitude(int value) {
    return value < 0 ? -(unsigned)value : (unsigned)value;
}

int __mspabi_divi(int dividend, int divisor) {
    unsigned quotient = __mspabi_divu(magnitude(dividend), magnitude(divisor));
    return (dividend ^ divisor) < 0 ? -quotient : quotient;
}

int __mspabi_remi(int dividend, int divisor) {
    unsigned rest = __mspabi_remu(magnitude(dividend), magnitude(divisor));
    return dividend < 0 ? -rest : rest;
}
