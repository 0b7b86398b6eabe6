// The emulator's command line.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MOST_PUTS = 128 };

typedef struct {
    const char *flash; // NULL keeps the filesystem in memory
    struct {
        const char *host_path, *name;
    } puts[MOST_PUTS];
    size_t put_count;
    uint32_t ticks_wrap_in_ms;
    uint32_t cut_at_write; // 0 is never
    bool radio_off;
    bool ctrl_c;
    const char *code;
    const char *script; // with neither this nor code, the REPL runs
    char **arguments;   // sys.argv[1:], ending in NULL
} options_t;

// `words` follow the program's name, and end in NULL. A mistake ends the emulator.
void options_parse(options_t *options, char **words);
