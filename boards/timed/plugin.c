// A QEMU plugin that models an lx106's cycles. Its arguments, with addresses in hexadecimal:
//   mhz=N              the clock
//   flash=START-END    these addresses are read through the cache; may be repeated
//   function=ADDRESS   count only its calls
//   board=on           run the emulated ESP8266 at that pace. Without it, print the counts as JSON
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cycles.h"
#include "pace.h"

__attribute__((visibility("default"))) int qemu_plugin_version = PLUGIN_INTERFACE_VERSION;

static unsigned mhz = 80;
static bool is_board;

static void translated(uint64_t id, struct qemu_plugin_tb *code) {
    (void)id;
    if (is_board) {
        const void *here = qemu_plugin_insn_haddr(qemu_plugin_tb_get_insn(code, 0));
        pace_locate_memory((uintptr_t)here - qemu_plugin_tb_vaddr(code));
    }
    cycles_translated(code);
}

static void ended(uint64_t id, void *data) {
    (void)id, (void)data;
    printf("\n{\"instructions\": %" PRIu64 ", \"taken_jumps\": %" PRIu64 ", \"load_uses\": %" PRIu64
           ", \"multiplies\": %" PRIu64 ", \"cache_misses\": %" PRIu64 ", \"cycles\": %" PRIu64
           "}\n",
           counted.instructions, counted.taken_jumps, counted.load_uses, counted.multiplies,
           counted.cache_misses, cycles_at(mhz));
    fflush(stdout);
}

static bool take(const char *argument) {
    uint32_t start, end;
    if (sscanf(argument, "flash=%" SCNx32 "-%" SCNx32, &start, &end) == 2) {
        return cycles_add_flash(start, end);
    }
    if (sscanf(argument, "function=%" SCNx32, &start) == 1) {
        cycles_count_only(start);
        return true;
    }
    if (strcmp(argument, "board=on") == 0) {
        return is_board = true;
    }
    return sscanf(argument, "mhz=%u", &mhz) == 1 && mhz;
}

__attribute__((visibility("default"))) int qemu_plugin_install(uint64_t id, const void *info,
                                                               int count, char **arguments) {
    (void)info;
    for (int i = 0; i < count; i++) {
        if (!take(arguments[i])) {
            return -1;
        }
    }
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    if (is_board) {
        pace_begin(id, mhz);
    } else {
        qemu_plugin_register_atexit_cb(id, ended, NULL);
    }
    return 0;
}
