// Division, which the chip's ROM supplies. Only mbedTLS calls it.
#include <stdint.h>

uint64_t __udivmoddi4(uint64_t dividend, uint64_t divisor, uint64_t *remainder); // in libgcc

uint32_t __udivsi3(uint32_t dividend, uint32_t divisor) {
    uint32_t quotient = 0;
    for (int shift = __builtin_clz(divisor) - __builtin_clz(dividend | 1); shift >= 0; shift--) {
        uint32_t fits = dividend >= divisor << shift;
        dividend -= fits ? divisor << shift : 0;
        quotient = quotient << 1 | fits;
    }
    return quotient;
}

uint32_t __umodsi3(uint32_t dividend, uint32_t divisor) {
    return dividend - __udivsi3(dividend, divisor) * divisor;
}

uint64_t __udivdi3(uint64_t dividend, uint64_t divisor) {
    return __udivmoddi4(dividend, divisor, 0);
}
