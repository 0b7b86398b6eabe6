// The lx106's modelled cycles. docs/experiments/timed.md has the formula and its assumptions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "qemu_plugin.h"

typedef struct {
    uint64_t instructions, taken_jumps, load_uses, multiplies, cache_misses;
} counts_t;

extern counts_t counted;

// Reads from `start` up to `end` go through the flash cache. False if there are too many ranges.
bool cycles_add_flash(uint32_t start, uint32_t end);
// Only calls of this function are counted from now on, with all that it calls.
void cycles_count_only(uint32_t function);
void cycles_translated(struct qemu_plugin_tb *code);
uint64_t cycles_at(unsigned mhz);
