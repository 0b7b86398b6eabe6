// The memory that official firmware has, and the `esp32` module that reports it.
//
// The sizes are what esp32.idf_heap_info gave on ESP32_GENERIC 1.28.0 under a full-system emulator.
// The order in which regions serve is that of ESP-IDF's heap/port/esp32/memory_layout.c. Python's
// heap grows by MicroPython's own gc_try_add_heap.
#include "heap.h"

#include "py/gc.h"
#include "py/runtime.h"

enum { FIRST_HEAP_BYTES = 56 * 1024 }; // MICROPY_GC_INITIAL_HEAP_SIZE, apart from the regions
// Wi-Fi took up to 51,000 once joined, and a doubling of the heap 1,700 more than it does here.
enum { NETWORK_BYTES = 52700 };
enum { CODE_HEADER_BYTES = 4 };      // native_code_node_t, in ports/esp32/main.c
enum { FOR_CODE = 1, FOR_DATA = 4 }; // MALLOC_CAP_EXEC and MALLOC_CAP_8BIT
enum { LARGEST_REGION_BYTES = 110592, MOST_BLOCKS = 32 };

typedef struct {
    size_t start, bytes;
} block_t;

typedef struct {
    int uses;
    size_t bytes;
    size_t network_bytes; // at its start
    size_t least_free;
    size_t count;
    block_t blocks[MOST_BLOCKS]; // by address
} region_t;

static region_t regions[] = {
    {.uses = FOR_CODE, .bytes = 13112},
    {.uses = FOR_DATA, .bytes = 18636},
    {.uses = FOR_CODE | FOR_DATA, .bytes = 14336},
    {.uses = FOR_CODE | FOR_DATA, .bytes = LARGEST_REGION_BYTES},
};
#define EACH_REGION(region, use)                                                                   \
    for (region_t *region = regions; region < regions + MP_ARRAY_SIZE(regions); region++)          \
        if (region->uses & (use))

static uint32_t first_heap[FIRST_HEAP_BYTES / 4];
// Only data is kept here. Code counts against a region but lies elsewhere, since QEMU is slow to
// write to a page that holds any.
static uint32_t contents[MP_ARRAY_SIZE(regions)][LARGEST_REGION_BYTES / 4];

// The free space before each block, and after the last.
static block_t gap(const region_t *region, size_t index) {
    const block_t *blocks = region->blocks;
    size_t start =
        index ? blocks[index - 1].start + blocks[index - 1].bytes : region->network_bytes;
    return (block_t){.start = start,
                     .bytes =
                         (index < region->count ? blocks[index].start : region->bytes) - start};
}

static size_t free_bytes(const region_t *region) {
    size_t total = 0;
    for (size_t i = 0; i <= region->count; i++) {
        total += gap(region, i).bytes;
    }
    return total;
}

static size_t largest_gap(const region_t *region) {
    size_t largest = 0;
    for (size_t i = 0; i <= region->count; i++) {
        largest = MAX(largest, gap(region, i).bytes);
    }
    return largest;
}

static void *address(const region_t *region, size_t start) {
    return contents[region - regions] + start / 4;
}

static void *take(size_t bytes, int use) {
    bytes = (bytes + 3) & ~3u;
    EACH_REGION(region, use) {
        for (size_t i = 0; i <= region->count && region->count < MOST_BLOCKS; i++) {
            block_t space = gap(region, i);
            if (space.bytes >= bytes) {
                for (size_t later = region->count++; later > i; later--) {
                    region->blocks[later] = region->blocks[later - 1];
                }
                region->blocks[i] = (block_t){space.start, bytes};
                region->least_free = MIN(region->least_free, free_bytes(region));
                return address(region, space.start);
            }
        }
    }
    return NULL;
}

void *system_allocate(size_t bytes) {
    return take(bytes, FOR_DATA);
}

void system_free(void *block) {
    EACH_REGION(region, FOR_DATA) {
        size_t kept = 0;
        for (size_t i = 0; i < region->count; i++) {
            if (address(region, region->blocks[i].start) != block) {
                region->blocks[kept++] = region->blocks[i];
            }
        }
        region->count = kept;
    }
}

size_t gc_get_max_new_split(void) {
    size_t largest = 0;
    EACH_REGION(region, FOR_DATA) {
        largest = MAX(largest, largest_gap(region));
    }
    return largest;
}

// The board is joined from the start. Wi-Fi's blocks are small, so they fill each region in turn.
void heap_reset(bool radio_off) {
    size_t network_bytes = radio_off ? 0 : NETWORK_BYTES;
    EACH_REGION(region, FOR_CODE | FOR_DATA) {
        region->count = 0;
        region->network_bytes = region->uses & FOR_DATA ? MIN(network_bytes, region->bytes) : 0;
        network_bytes -= region->network_bytes;
        region->least_free = free_bytes(region);
    }
    gc_init(first_heap, first_heap + MP_ARRAY_SIZE(first_heap));
}

void heap_take_for_code(size_t bytes) {
    if (!take(CODE_HEADER_BYTES + bytes, FOR_CODE)) {
        m_malloc_fail(CODE_HEADER_BYTES + bytes);
    }
}

void spill_windows(void);

void heap_mark_from_stack(uint32_t *top) {
    spill_windows();
    uint32_t *lowest;
    __asm__ volatile("addi %0, sp, -16" : "=r"(lowest)); // the caller's a0 to a3 are down there
    gc_collect_root((void **)lowest, top - lowest);
}

// For each region: its size, its free bytes, its largest free block, and the least ever free.
static mp_obj_t idf_heap_info(mp_obj_t use) {
    mp_obj_t list = mp_obj_new_list(0, NULL);
    EACH_REGION(region, mp_obj_get_int(use)) {
        mp_obj_t fields[] = {
            MP_OBJ_NEW_SMALL_INT(region->bytes),
            MP_OBJ_NEW_SMALL_INT(free_bytes(region)),
            MP_OBJ_NEW_SMALL_INT(largest_gap(region)),
            MP_OBJ_NEW_SMALL_INT(region->least_free),
        };
        mp_obj_list_append(list, mp_obj_new_tuple(MP_ARRAY_SIZE(fields), fields));
    }
    return list;
}
static MP_DEFINE_CONST_FUN_OBJ_1(idf_heap_info_obj, idf_heap_info);

static const mp_rom_map_elem_t globals_table[] = {
    {MP_ROM_QSTR(MP_QSTR___name__), MP_ROM_QSTR(MP_QSTR_esp32)},
    {MP_ROM_QSTR(MP_QSTR_idf_heap_info), MP_ROM_PTR(&idf_heap_info_obj)},
    {MP_ROM_QSTR(MP_QSTR_HEAP_DATA), MP_ROM_INT(FOR_DATA)},
    {MP_ROM_QSTR(MP_QSTR_HEAP_EXEC), MP_ROM_INT(FOR_CODE)},
};
static MP_DEFINE_CONST_DICT(globals, globals_table);
const mp_obj_module_t esp32_module = {{&mp_type_module}, (mp_obj_dict_t *)&globals};
MP_REGISTER_MODULE(MP_QSTR_esp32, esp32_module);
