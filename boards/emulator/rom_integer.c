// Integer routines that GCC calls and the chip's ROM supplies, so Debian's libgcc leaves them out.
// The core multiplies 32 by 32 bits to 32, and cannot divide.
#include <stdint.h>

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder); // in libgcc

uint64_t __umulsidi3(uint32_t a, uint32_t b) {
    uint32_t a_low = a & 0xFFFF, a_high = a >> 16, b_low = b & 0xFFFF, b_high = b >> 16;
    uint32_t low = a_low * b_low;
    uint32_t first = a_high * b_low + (low >> 16);
    uint32_t second = a_low * b_high + (first & 0xFFFF);
    uint32_t high = a_high * b_high + (first >> 16) + (second >> 16);
    return (uint64_t)high << 32 | (second << 16 | (low & 0xFFFF));
}

uint64_t __muldi3(uint64_t a, uint64_t b) {
    uint32_t cross = (uint32_t)a * (uint32_t)(b >> 32) + (uint32_t)(a >> 32) * (uint32_t)b;
    return __umulsidi3(a, b) + ((uint64_t)cross << 32);
}

uint32_t __udivsi3(uint32_t dividend, uint32_t divisor) {
    if (divisor == 0) {
        __builtin_trap();
    }
    uint32_t quotient = 0;
    for (int shift = __builtin_clz(divisor) - __builtin_clz(dividend | 1); shift >= 0; shift--) {
        quotient <<= 1;
        if (dividend >= divisor << shift) {
            dividend -= divisor << shift;
            quotient |= 1;
        }
    }
    return quotient;
}

uint32_t __umodsi3(uint32_t dividend, uint32_t divisor) {
    return dividend - __udivsi3(dividend, divisor) * divisor;
}

int32_t __divsi3(int32_t a, int32_t b) {
    uint32_t quotient =
        __udivsi3(a < 0 ? -(uint32_t)a : (uint32_t)a, b < 0 ? -(uint32_t)b : (uint32_t)b);
    return (a ^ b) < 0 ? -quotient : quotient;
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
    uint64_t remainder;
    return __udivmoddi4(dividend, divisor, &remainder);
}

uint64_t __umoddi3(uint64_t dividend, uint64_t divisor) {
    uint64_t remainder;
    __udivmoddi4(dividend, divisor, &remainder);
    return remainder;
}

int64_t __divdi3(int64_t a, int64_t b) {
    uint64_t quotient =
        __udivdi3(a < 0 ? -(uint64_t)a : (uint64_t)a, b < 0 ? -(uint64_t)b : (uint64_t)b);
    return (a ^ b) < 0 ? -quotient : quotient;
}
