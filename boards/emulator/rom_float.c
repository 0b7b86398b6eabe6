// IEEE 754 routines that GCC calls and the chip's ROM supplies, so Debian's libgcc leaves them out.
// Floats travel in integer registers, so each is declared on its bits. All round to nearest even.
#include "soft_float.h"

uint32_t __addsf3(uint32_t a, uint32_t b) {
    uint32_t large = magnitude(a) < magnitude(b) ? b : a, small = a ^ b ^ large;
    bool opposite = (a ^ b) & SIGN;
    bool cancels = opposite && magnitude(a) == magnitude(b);
    if (magnitude(large) >= INFINITE) {
        return cancels ? NOT_A_NUMBER : large;
    }
    uint64_t first = (uint64_t)mantissa(large) << 32;
    uint64_t second =
        shift_right_sticky((uint64_t)mantissa(small) << 32, exponent(large) - exponent(small));
    return nearest(cancels ? 0 : large & SIGN, opposite ? first - second : first + second,
                   exponent(large) - BIAS - 32);
}

uint32_t __subsf3(uint32_t a, uint32_t b) {
    return __addsf3(a, b ^ SIGN);
}

uint32_t __mulsf3(uint32_t a, uint32_t b) {
    uint32_t sign = (a ^ b) & SIGN;
    if (magnitude(a) > INFINITE || magnitude(b) > INFINITE) {
        return NOT_A_NUMBER;
    }
    if (magnitude(a) == INFINITE || magnitude(b) == INFINITE) {
        return magnitude(a) && magnitude(b) ? sign | INFINITE : NOT_A_NUMBER;
    }
    return nearest(sign, (uint64_t)mantissa(a) * mantissa(b), exponent(a) + exponent(b) - 2 * BIAS);
}

uint32_t __floatunsisf(uint32_t value) {
    return nearest(0, value, 0);
}

uint32_t __floatsisf(int32_t value) {
    return value < 0 ? nearest(SIGN, -(uint32_t)value, 0) : nearest(0, value, 0);
}

uint32_t __fixunssfsi(uint32_t x) {
    int power = exponent(x) - BIAS;
    if ((x & SIGN) || power < -23) {
        return 0;
    }
    return power > 8 ? UINT32_MAX : power < 0 ? mantissa(x) >> -power : mantissa(x) << power;
}

// The double that equals value * 2^power.
static uint64_t exact_double(uint32_t sign, uint32_t value, int power) {
    uint64_t bits = (uint64_t)sign << 32;
    if (value == 0) {
        return bits;
    }
    int shift = __builtin_clz(value) + 21; // puts the leading one on the hidden bit
    bits |= (uint64_t)(power - shift + DOUBLE_BIAS) << 52;
    return bits | (((uint64_t)value << shift) - DOUBLE_HIDDEN_BIT);
}

uint64_t __floatsidf(int32_t value) {
    return value < 0 ? exact_double(SIGN, -(uint32_t)value, 0) : exact_double(0, value, 0);
}

uint64_t __extendsfdf2(uint32_t x) {
    uint64_t bits = exact_double(x & SIGN, mantissa(x), exponent(x) - BIAS);
    return magnitude(x) >= INFINITE ? bits | 2047ull << 52 : bits;
}

uint32_t __truncdfsf2(uint64_t x) {
    uint32_t sign = x >> 32 & SIGN;
    int biased = x >> 52 & 2047;
    uint64_t fraction = x & (DOUBLE_HIDDEN_BIT - 1);
    if (biased == 2047 && fraction) {
        return NOT_A_NUMBER;
    }
    // A zero or subnormal double is too small for a float, hidden bit or not.
    return nearest(sign, fraction | DOUBLE_HIDDEN_BIT, biased - DOUBLE_BIAS);
}
