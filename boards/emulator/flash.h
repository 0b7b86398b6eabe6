// The board's littlefs2 filesystem, on a model of NOR flash that a host file may back.
// Whatever goes wrong here ends the emulator with one line.
#pragma once

#include <stdint.h>

// `path` may be NULL. It takes a lock, so a file serves one board at a time.
void flash_open(const char *path);
// Counts writes and erases from now, and ends the emulator half way through that one. 0 is never.
void flash_cut_power_at(uint32_t write);
// Mounts the filesystem on /, and formats it first if the flash is blank.
void flash_mount(void);
// Copies a host file to `name`, and makes its folders. A failure leaves an older copy as it was.
void flash_put(const char *host_path, const char *name);
