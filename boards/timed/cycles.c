#include "cycles.h"

#include <stdlib.h>
#include <string.h>

enum { CACHE_BYTES = 32 * 1024, LINE_BYTES = 32, WAYS = 2, SETS = CACHE_BYTES / LINE_BYTES / WAYS };
enum { MISS_NS = 3600, CYCLES_OF_A_JUMP = 2, MOST_RANGES = 8, STACK_POINTER = 1 };
// S and T are the registers that an instruction's fields of those names choose.
enum { S = 1, T = 2, A0 = 4, LOADS_T = 8, LITERAL = 16, MULTIPLIES = 32, JUMPS = 64 };

// The first that matches, by the opcode maps of the Xtensa ISA Reference Manual.
static const struct {
    uint32_t mask, match, does;
} OPCODES[] = {
    {0x00000f, 0x000001, LOADS_T | LITERAL},  // l32r
    {0x00f00f, 0x009002, S | LOADS_T},        // l16si
    {0x00c00f, 0x000002, S | LOADS_T},        // l8ui, l16ui, l32i
    {0x00c00f, 0x004002, S | T},              // stores
    {0x00f00f, 0x00a002, 0},                  // movi
    {0x00000f, 0x000002, S},                  // addi, addmi
    {0x00000f, 0x000005, JUMPS},              // call0
    {0x00003f, 0x000006, JUMPS},              // j
    {0x00000f, 0x000006, S},                  // branches on zero or a constant
    {0x00600f, 0x006007, S},                  // bbci, bbsi
    {0x00000f, 0x000007, S | T},              // other branches
    {0x00000f, 0x000008, S | LOADS_T},        // l32i.n
    {0x00000f, 0x000009, S | T},              // s32i.n
    {0x00000f, 0x00000a, S | T},              // add.n
    {0x00000f, 0x00000b, S},                  // addi.n
    {0x00008f, 0x00008c, S},                  // beqz.n, bnez.n
    {0x00f00f, 0x00000d, S},                  // mov.n
    {0x00ffff, 0x00f00d, A0 | JUMPS},         // ret.n
    {0xfff0ff, 0x000080, A0 | JUMPS},         // ret
    {0xfff08f, 0x000080, S | JUMPS},          // jx, callx0
    {0xff000f, 0x000000, 0},                  // nop, memw, syscall and their kin
    {0xfff00f, 0x404000, 0},                  // ssai
    {0xff000f, 0x400000, S},                  // ssr, ssl, ssa8l, ssa8b, nsa, nsau
    {0xff000f, 0x600000, T},                  // neg, abs
    {0xef000f, 0x010000, S},                  // slli
    {0x8f000f, 0x010000, T},                  // srai, srli, xsr
    {0xdf000f, 0x910000, T},                  // srl, sra
    {0xff000f, 0xa10000, S},                  // sll
    {0xef000f, 0xc10000, S | T | MULTIPLIES}, // mul16u, mul16s
    {0xff000f, 0x820000, S | T | MULTIPLIES}, // mull
    {0xff000f, 0x030000, 0},                  // rsr
    {0xff000f, 0x130000, T},                  // wsr
    {0x0e000f, 0x040000, T},                  // extui
    {0x00000f, 0x000000, S | T},              // logic, sums, src and conditional moves
    {0, 0, 0},
};

// A run of instructions that QEMU enters only at its start.
typedef struct {
    uint32_t start, end;
    uint16_t instructions, load_uses, multiplies;
    uint16_t first_reads, last_loads; // a bit for each register
    bool always_jumps;
    uint16_t line_count;
    uint32_t lines[]; // of the flash: its code's and its literals'
} block_t;

counts_t counted;
static struct {
    uint32_t start, size;
} flash[MOST_RANGES];
static size_t ranges;
static uint32_t cache[SETS][WAYS]; // the more recent line first
static uint32_t only_function, return_address;
static bool counting = true;
static const block_t *previous;

bool cycles_add_flash(uint32_t start, uint32_t end) {
    if (ranges == MOST_RANGES) {
        return false;
    }
    flash[ranges].start = start;
    flash[ranges++].size = end - start;
    return true;
}

void cycles_count_only(uint32_t function) {
    only_function = function;
    counting = false;
}

uint64_t cycles_at(unsigned mhz) {
    return counted.instructions + CYCLES_OF_A_JUMP * counted.taken_jumps + counted.load_uses +
           counted.multiplies + counted.cache_misses * MISS_NS * mhz / 1000;
}

static bool is_in_flash(uint32_t address) {
    for (size_t i = 0; i < ranges; i++) {
        if (address - flash[i].start < flash[i].size) {
            return true;
        }
    }
    return false;
}

static void read_line(uint32_t line) {
    uint32_t *set = cache[line % SETS];
    if (set[0] != line) {
        counted.cache_misses += set[1] != line;
        set[1] = set[0];
        set[0] = line;
    }
}

static void loaded(unsigned cpu, uint32_t info, uint64_t address, void *data) {
    (void)cpu, (void)info, (void)data;
    if (counting && is_in_flash(address)) {
        read_line((uint32_t)address / LINE_BYTES);
    }
}

static void entered(unsigned cpu, void *data) {
    (void)cpu;
    const block_t *block = data, *before = previous;
    previous = block;
    if (!before) {
        counting |= block->start == only_function;
    } else if (counting) {
        bool jumped = before->always_jumps || before->end != block->start;
        counted.taken_jumps += jumped;
        counted.load_uses += (before->last_loads & block->first_reads) != 0;
        counting = block->start != return_address;
    } else if (block->start == only_function) {
        counting = true;
        return_address = before->end;
    }
    if (counting) {
        counted.instructions += block->instructions;
        counted.load_uses += block->load_uses;
        counted.multiplies += block->multiplies;
        for (size_t i = 0; i < block->line_count; i++) {
            read_line(block->lines[i]);
        }
    }
}

static void add_line(block_t *block, uint32_t address) {
    uint32_t line = address / LINE_BYTES;
    if (is_in_flash(address) &&
        (!block->line_count || block->lines[block->line_count - 1] != line)) {
        block->lines[block->line_count++] = line;
    }
}

static void add_instruction(block_t *block, struct qemu_plugin_insn *instruction) {
    uint32_t word = 0, size = qemu_plugin_insn_size(instruction), address = block->end;
    memcpy(&word, qemu_plugin_insn_data(instruction), size);
    size_t kind = 0;
    while ((word & OPCODES[kind].mask) != OPCODES[kind].match) {
        kind++;
    }
    uint32_t does = OPCODES[kind].does, s = word >> 8 & 15, t = word >> 4 & 15;
    uint16_t reads = (does & S ? 1 << s : 0) | (does & T ? 1 << t : 0) | (does & A0 ? 1 : 0);
    if (!block->instructions++) {
        block->first_reads = reads;
    }
    block->load_uses += (block->last_loads & reads) != 0;
    block->last_loads = does & LOADS_T ? 1 << t : 0;
    block->multiplies += (does & MULTIPLIES) != 0;
    block->always_jumps = does & JUMPS;
    block->end += size;
    add_line(block, address);
    add_line(block, block->end - 1);
    if (does & LITERAL) {
        add_line(block, ((address + 3) & ~3u) + (0xfffc0000 | word >> 8 << 2));
    } else if (does & LOADS_T && s != STACK_POINTER && ranges) {
        qemu_plugin_register_vcpu_mem_cb(instruction, loaded, PLUGIN_NO_REGISTERS,
                                         PLUGIN_READS_AND_WRITES, NULL);
    }
}

void cycles_translated(struct qemu_plugin_tb *code) {
    size_t count = qemu_plugin_tb_n_insns(code);
    // An instruction may straddle two lines, and read a literal from a third.
    block_t *block = calloc(1, sizeof *block + 3 * count * sizeof *block->lines);
    if (!block) {
        abort();
    }
    block->start = block->end = qemu_plugin_tb_vaddr(code);
    for (size_t i = 0; i < count; i++) {
        add_instruction(block, qemu_plugin_tb_get_insn(code, i));
    }
    qemu_plugin_register_vcpu_tb_exec_cb(code, entered, PLUGIN_NO_REGISTERS, block);
}
