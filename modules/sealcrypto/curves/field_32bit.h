// The 64-bit arithmetic of the generated wide kernels. It has no 64-bit addition, because GCC for
// Xtensa finds the carry of one with a branch.
#ifndef SC_FIELD_32BIT_H
#define SC_FIELD_32BIT_H

#include <stdint.h>

#define SC_INLINE static inline __attribute__((always_inline))

// A sum of up to 31 terms, modulo 2^64. `low` and `high` add up the terms' halves, and wrap.
// `coarse` adds up the low halves without their last 5 bits, so it keeps the carries that `low`
// loses. That takes as many instructions as a carry by RISC-V's sltu.
typedef struct {
    uint32_t low, coarse, high;
} sc_sum;

// Of two signed 32-bit factors.
SC_INLINE uint64_t sc_product(uint64_t a, uint64_t b) {
    int32_t x = (int32_t)a, y = (int32_t)b;
    __asm__("" : "+r"(x)); // GCC would otherwise keep factors widened, or add shifts of them
    return (uint64_t)((int64_t)x * y);
}

SC_INLINE sc_sum sc_sum_start(uint64_t term) {
    return (sc_sum){(uint32_t)term, (uint32_t)term >> 5, (uint32_t)(term >> 32)};
}

SC_INLINE void sc_sum_add(sc_sum *sum, uint64_t term) {
    sum->low += (uint32_t)term;
    sum->coarse += (uint32_t)term >> 5;
    sum->high += (uint32_t)(term >> 32);
    // Keeps the terms in order. Reordered, they spill to the stack.
    __asm__ volatile("" : "+r"(sum->low), "+r"(sum->coarse), "+r"(sum->high));
}

SC_INLINE uint64_t sc_sum_total(const sc_sum *sum) {
    // The dropped bits are worth under 31, so coarse - (low >> 5) is 0 to 30 short of the number
    // of carries times 2^27.
    const uint32_t carries = (sum->coarse - (sum->low >> 5) + 31) >> 27;
    return (uint64_t)(sum->high + carries) << 32 | sum->low;
}

// A sum below 2^59 in size, in four instructions a term where sc_sum takes six. `low` is the sum
// modulo 2^32. `high` adds up the terms without their last 28 bits. The words overlap by four bits,
// which hold what `high` is short by.
typedef struct {
    uint32_t low, high;
} sc_rough_sum;

// Adds the product of a signed 28-bit factor and a signed 32-bit one.
SC_INLINE void sc_rough_sum_multiply(sc_rough_sum *sum, uint64_t a, uint64_t b) {
    int32_t raised = (int32_t)((uint32_t)a << 4);
    sum->low += (uint32_t)a * (uint32_t)b;
    sum->high += (uint32_t)((uint64_t)((int64_t)raised * (int32_t)b) >> 32);
    __asm__ volatile("" : : "r"(sum->low), "r"(sum->high));
}

// Adds a signed 32-bit number times 2^bits, for up to 28 bits.
SC_INLINE void sc_rough_sum_shift_left(sc_rough_sum *sum, uint64_t a, unsigned bits) {
    sum->low += (uint32_t)a << bits;
    sum->high += (uint32_t)((int32_t)a >> (28 - bits));
}

// The sum, less `high` times 2^28. Each term leaves under 2^28.
SC_INLINE uint64_t sc_rough_sum_rest(const sc_rough_sum *sum) {
    // Later sums load their factors again. Kept from this one, they would spill.
    __asm__ volatile("" : : : "memory");
    return sum->low - (sum->high << 28);
}

#endif
