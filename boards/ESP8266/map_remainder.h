// For py/map.c alone, which takes a hash modulo a table's size at each look-up that its cache
// misses. The lx106 cannot divide, and the ROM's routine takes a step for each bit.
#include <stdint.h>

#define RECIPROCAL(n) (0xffffu / (n))
#define FOUR_FROM(n) RECIPROCAL(n), RECIPROCAL(n + 1), RECIPROCAL(n + 2), RECIPROCAL(n + 3)
#define SIXTEEN_FROM(n) FOUR_FROM(n), FOUR_FROM(n + 4), FOUR_FROM(n + 8), FOUR_FROM(n + 12)

static __attribute__((used)) uint32_t map_remainder(uint32_t hash, uint32_t size) {
    static const uint32_t reciprocals[64] = {SIXTEEN_FROM(1), SIXTEEN_FROM(17), SIXTEEN_FROM(33),
                                             SIXTEEN_FROM(49)};
    if (hash < size) {
        return hash;
    }
    // The estimate is never too high, and at most 2 too low.
    uint32_t quotient =
        hash >> 16 || size - 1 >= 64 ? hash / size : hash * reciprocals[size - 1] >> 16;
    for (hash -= quotient * size; hash >= size;) {
        hash -= size;
    }
    return hash;
}

// GCC calls the first name for `%`. Other files keep the ROM's, which works with the cache off.
__asm__(".weakref __umodsi3, map_remainder");
