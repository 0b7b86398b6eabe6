// A QEMU plugin that digests the path and the data addresses of each watched call.
//
// Its arguments are the hex numbers `begin=`, `end=`, `hook=`, `code=` and `code_bytes=`, in that
// order, and optionally `log=FILE`. Only instructions within that code are watched.
// The log has two 32-bit words an event: the code's address, then the data's or zero.
// Each call ends with a line on standard error, whose fields are those of probes.Trace.
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"

uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t info);

int qemu_plugin_version = PLUGIN_INTERFACE_VERSION;

// A block ends at its first branch, so the order of blocks gives the outcome of every branch.
typedef struct {
    uint32_t address, instructions;
} block;

static uint32_t begin, end, hook, code_start, code_bytes;
static FILE *log_file;
static bool watching;
static struct {
    uint64_t branches, addresses, hook_points, instructions, last_hook, longest_gap,
        narrow_accesses;
} trace;

static bool is_code(uint32_t address) {
    return address - code_start < code_bytes;
}

// Each step is a bijection of the digest, so a single differing event always shows.
static void mix(uint64_t *digest, uint64_t event) {
    const uint64_t product = (*digest ^ event) * 0x9e3779b97f4a7c15u;
    *digest = product ^ product >> 32;
}

static void log_event(uint32_t code, uint32_t data) {
    if (log_file) {
        fwrite((uint32_t[]){code, data}, sizeof code, 2, log_file);
    }
}

static void close_gap(void) {
    if (trace.instructions - trace.last_hook > trace.longest_gap) {
        trace.longest_gap = trace.instructions - trace.last_hook;
    }
    trace.last_hook = trace.instructions;
}

static void report(void) {
    close_gap();
    if (log_file) {
        fflush(log_file);
    }
    fprintf(stderr,
            "report %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
            trace.branches, trace.addresses, trace.hook_points, trace.instructions,
            trace.longest_gap, trace.narrow_accesses);
}

static void entered(unsigned cpu, void *data) {
    (void)cpu;
    const block *self = data;
    if (self->address == begin) {
        memset(&trace, 0, sizeof trace);
        watching = true;
    } else if (self->address == end) {
        watching = false;
        report();
    } else if (watching && is_code(self->address)) {
        if (self->address == hook) {
            mix(&trace.hook_points, trace.instructions);
            close_gap();
        }
        mix(&trace.branches, self->address);
        trace.instructions += self->instructions;
        log_event(self->address, 0);
    }
}

static void accessed(unsigned cpu, uint32_t info, uint64_t address, void *code) {
    (void)cpu;
    if (watching) {
        trace.narrow_accesses += is_code(address) && qemu_plugin_mem_size_shift(info) < 2;
        mix(&trace.addresses, address);
        log_event((uint32_t)(uintptr_t)code, (uint32_t)address);
    }
}

static void translated(uint64_t id, struct qemu_plugin_tb *code) {
    (void)id;
    block *self = malloc(sizeof *self); // lives as long as the translation
    *self = (block){(uint32_t)qemu_plugin_tb_vaddr(code), (uint32_t)qemu_plugin_tb_n_insns(code)};
    qemu_plugin_register_vcpu_tb_exec_cb(code, entered, PLUGIN_NO_REGISTERS, self);
    for (size_t i = 0; i < self->instructions && is_code(self->address); i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(code, i);
        qemu_plugin_register_vcpu_mem_cb(instruction, accessed, PLUGIN_NO_REGISTERS,
                                         PLUGIN_READS_AND_WRITES,
                                         (void *)(uintptr_t)qemu_plugin_insn_vaddr(instruction));
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int count, char **arguments) {
    (void)info;
    if (count < 5 || sscanf(arguments[0], "begin=%" SCNx32, &begin) != 1 ||
        sscanf(arguments[1], "end=%" SCNx32, &end) != 1 ||
        sscanf(arguments[2], "hook=%" SCNx32, &hook) != 1 ||
        sscanf(arguments[3], "code=%" SCNx32, &code_start) != 1 ||
        sscanf(arguments[4], "code_bytes=%" SCNx32, &code_bytes) != 1) {
        return 1;
    }
    if (count > 5 && !(log_file = fopen(arguments[5] + strlen("log="), "wb"))) {
        return 1;
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    return 0;
}
