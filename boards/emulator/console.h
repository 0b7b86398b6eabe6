// The board's standard streams. For a script they are the host's, byte for byte. For the REPL they
// act as the chip's serial port: lines end in CR LF, there is one output, and Ctrl-C interrupts.
#pragma once

#include "py/mpprint.h"

extern const mp_print_t console_errors;

void console_become_serial_port(void);
void console_heed_ctrl_c(void);
void console_watch_for_interrupt(void);
void console_check_for_interrupt(void);

// Puts a terminal back as it was, and ends the emulator.
__attribute__((noreturn)) void console_exit(int status);
// Prints one line on standard error, and exits with status 2.
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);
