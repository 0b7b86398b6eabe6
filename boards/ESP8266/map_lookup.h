// For py/map.c alone: a short cut in front of its look-up, for the names that code asks for.
//
// MicroPython fills a table before it grows it, so a name that is absent, as a method is from an
// instance, is sought in every slot. Each step there takes a remainder, and the lx106 cannot
// divide. Names are interned, so comparing pointers finds one with no hash.
#define MICROPY_WRAP_MP_MAP_LOOKUP(name) general_##name

#include "py/obj.h"

#define MOST_SLOTS_TO_SCAN 128 // beyond which hashing is quicker

mp_map_elem_t *general_mp_map_lookup(mp_map_t *map, mp_obj_t key, mp_map_lookup_kind_t kind);

// An ordered map that failed to grow has fewer slots than `alloc` says.
#define SLOTS(map) ((map)->is_ordered ? (map)->used : (map)->alloc)

static mp_map_elem_t *scan(mp_map_elem_t *first, mp_map_elem_t *end, mp_obj_t key) {
    while (end - first >= 4 && end[-1].key != key && end[-2].key != key && end[-3].key != key &&
           end[-4].key != key) {
        end -= 4;
    }
    while (end != first) {
        if ((--end)->key == key) {
            return end;
        }
    }
    return NULL;
}

static __attribute__((noinline)) mp_map_elem_t *
find_and_remember(mp_map_t *map, mp_obj_t key, mp_map_lookup_kind_t kind, uint8_t *hint) {
    mp_map_elem_t *slot;
    if (kind == MP_MAP_LOOKUP && map->all_keys_are_qstrs && mp_obj_is_qstr(key) &&
        map->alloc <= MOST_SLOTS_TO_SCAN) {
        slot = scan(map->table, map->table + SLOTS(map), key);
    } else {
        slot = general_mp_map_lookup(map, key, kind);
    }
    if (slot) {
        *hint = (uint8_t)(slot - map->table);
    }
    return slot;
}

mp_map_elem_t *mp_map_lookup(mp_map_t *map, mp_obj_t key, mp_map_lookup_kind_t kind) {
    // The slot in which a key was last found. A wrong hint only costs time.
    static uint8_t hints[256];
    uint8_t *hint = &hints[((uintptr_t)key ^ (uintptr_t)map) / 16 % sizeof hints];
    if (*hint < SLOTS(map) && map->table[*hint].key == key) {
        if (kind != MP_MAP_LOOKUP_REMOVE_IF_FOUND) {
            return &map->table[*hint];
        }
    }
    return find_and_remember(map, key, kind, hint);
}
