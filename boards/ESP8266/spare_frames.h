// For py/gc.c alone: a returning call's frame serves the next call that needs one of its size.
//
// Frames are most of what a node allocates, and finding room in the heap is slow. The spare ones
// are freed before each collection, so they cost no heap.
#include <string.h>

#include "py/bc.h"
#include "py/gc.h"
#include "py/mpstate.h"

// The interpreter still reads a frame after giving it up, but not this first word.
typedef struct spare_frame {
    struct spare_frame *next;
} spare_frame;
_Static_assert(offsetof(mp_code_state_t, fun_bc) == 0, "the link would replace a field in use");

static spare_frame *spare_frames[16]; // by their size in blocks

void keep_spare_frame(void *frame) {
    const size_t blocks = gc_nbytes(frame) / MICROPY_BYTES_PER_GC_BLOCK;
    if (blocks < MP_ARRAY_SIZE(spare_frames)) {
        ((spare_frame *)frame)->next = spare_frames[blocks];
        spare_frames[blocks] = frame;
    }
}

// py/objfun.c calls this for m_malloc_maybe. An interrupt locks the heap, so it never gets a frame.
void *take_frame(size_t bytes) {
    const size_t blocks = (bytes + MICROPY_BYTES_PER_GC_BLOCK - 1) / MICROPY_BYTES_PER_GC_BLOCK;
    if (blocks >= MP_ARRAY_SIZE(spare_frames) || !spare_frames[blocks] ||
        MP_STATE_THREAD(gc_lock_depth)) {
        return m_malloc_maybe(bytes);
    }
    spare_frame *frame = spare_frames[blocks];
    spare_frames[blocks] = frame->next;
    return memset(frame, 0, blocks * MICROPY_BYTES_PER_GC_BLOCK); // old pointers would keep garbage
}

void plain_gc_init(void *start, void *end);
void plain_gc_collect_start(void);

void gc_init(void *start, void *end) {
    memset(spare_frames, 0, sizeof spare_frames);
    plain_gc_init(start, end);
}

// Forgetting them would not do: one stale pointer would keep a list, and all that its calls used.
void gc_collect_start(void) {
    for (size_t blocks = 0; blocks < MP_ARRAY_SIZE(spare_frames); blocks++) {
        while (spare_frames[blocks]) {
            spare_frame *frame = spare_frames[blocks];
            spare_frames[blocks] = frame->next;
            gc_free(frame);
        }
    }
    plain_gc_collect_start();
}

#define gc_init plain_gc_init
#define gc_collect_start plain_gc_collect_start
