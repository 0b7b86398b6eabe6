// The part of QEMU's plugin interface that our plugins call. Debian 12 does not ship its header.
// The version is that of QEMU 7.2.
#ifndef SEALMOTE_QEMU_PLUGIN_H
#define SEALMOTE_QEMU_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#define PLUGIN_INTERFACE_VERSION 1
#define PLUGIN_NO_REGISTERS 0
#define PLUGIN_READS_AND_WRITES 3

#pragma GCC visibility push(default)

struct qemu_plugin_tb;
struct qemu_plugin_insn;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
                                           void (*translated)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_plugin_tb *block,
                                          void (*entered)(unsigned cpu, void *data), int flags,
                                          void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *instruction,
                                      void (*accessed)(unsigned cpu, uint32_t info,
                                                       uint64_t address, void *data),
                                      int flags, int which, void *data);
void qemu_plugin_register_atexit_cb(uint64_t id, void (*ended)(uint64_t, void *), void *data);
// These two are for qemu-user alone.
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id,
                                          void (*calling)(uint64_t, unsigned cpu, int64_t call,
                                                          uint64_t, uint64_t, uint64_t, uint64_t,
                                                          uint64_t, uint64_t, uint64_t, uint64_t));
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id,
                                              void (*returned)(uint64_t, unsigned cpu, int64_t call,
                                                               int64_t result));

const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *instruction);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_plugin_insn *instruction);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);

#pragma GCC visibility pop

#endif
