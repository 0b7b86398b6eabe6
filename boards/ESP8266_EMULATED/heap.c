#include "heap.h"

#include "py/gc.h"
#include "py/runtime.h"

// The real port has 38 KB, of which its boot scripts and network objects take some.
enum { HEAP_BYTES = 36 * 1024 };

static uint32_t heap[HEAP_BYTES / 4];

mp_uint_t gc_helper_get_regs_and_sp(mp_uint_t *registers);

// The SDK keeps Wi-Fi's memory whether the radio is on or not.
void heap_reset(bool radio_off) {
    gc_init(heap, heap + MP_ARRAY_SIZE(heap));
    // As the real port's _boot.py does, collect each time a quarter of the heap has been allocated.
    gc_info_t sizes;
    gc_info(&sizes);
    MP_STATE_MEM(gc_alloc_threshold) = sizes.total / 4 / MICROPY_BYTES_PER_GC_BLOCK;
}

// Native code takes nothing from this chip's heap.
void heap_take_for_code(size_t bytes) {}

void heap_mark_from_stack(uint32_t *top) {
    mp_uint_t registers[8];
    uint32_t *lowest = (uint32_t *)gc_helper_get_regs_and_sp(registers);
    gc_collect_root((void **)lowest, top - lowest);
}
