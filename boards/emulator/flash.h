// The board's littlefs2 filesystem, on a model of NOR flash that a host file may back.
// Whatever goes wrong here ends the emulator with one line.
#pragma once

// `path` may be NULL. It takes a lock, so a file serves one board at a time.
void flash_open(const char *path);
// Mounts the filesystem on /, and formats it first if the flash is blank.
void flash_mount(void);
// Copies a host file to `name`, and makes its folders. A failure leaves an older copy as it was.
void flash_put(const char *host_path, const char *name);
