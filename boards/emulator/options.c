#include "options.h"

#include <string.h>

#include "py/mphal.h"

#include "console.h"

enum { LARGEST_NUMBER = 1000000 }; // ticks_us has a period of 1,073,741 ms

static const char help[] =
    "usage: " BOARD_COMMAND " [OPTION]... [-c CODE | SCRIPT] [ARGUMENT]...\n"
    "\n"
    "MicroPython on an emulated " MICROPY_HW_MCU_NAME
    ". With no CODE or SCRIPT, it gives the REPL.\n"
    "\n"
    "  --ctrl-c on|off     with on, a Ctrl-C on standard input interrupts a script too\n"
    "  --cut-at-write N    lose power half way through the Nth write or erase, and exit with 9\n"
    "  --flash FILE        keep the board's filesystem in FILE, which is made if it is new\n"
    "  --put FILE          first copy FILE to the board, under its base name; may be repeated\n"
    "  --put-path FILE     the same, under the relative path that is given, such as lib/a.mpy\n"
    "  --radio on|off      with off, Wi-Fi takes none of an ESP32's memory\n"
    "  --ticks-wrap-in MS  start the tick counters MS milliseconds before they wrap\n";

static const char *value_of(char **option) {
    if (!option[1]) {
        fail("%s needs a value; see --help", option[0]);
    }
    return option[1];
}

static const char *base_name(const char *path) {
    for (const char *slash; (slash = strchr(path, '/'));) {
        path = slash + 1;
    }
    return path;
}

static uint32_t number_of(char **option, const char *unit) {
    uint32_t number = 0;
    const char *text = value_of(option), *digit = text;
    for (; *digit >= '0' && *digit <= '9' && number <= LARGEST_NUMBER; digit++) {
        number = number * 10 + (*digit - '0');
    }
    if (digit == text || *digit || number > LARGEST_NUMBER) {
        fail("%s takes 0 to %d %s, not '%s'", option[0], LARGEST_NUMBER, unit, text);
    }
    return number;
}

static bool is_on(char **option) {
    const bool on = !strcmp(value_of(option), "on");
    if (!on && strcmp(option[1], "off")) {
        fail("%s takes on or off, not '%s'", option[0], option[1]);
    }
    return on;
}

void options_parse(options_t *options, char **words) {
    for (; *words && **words == '-' && !options->code; words += 2) {
        if (!strcmp(*words, "-c")) {
            options->code = value_of(words);
        } else if (!strcmp(*words, "--flash")) {
            options->flash = value_of(words);
        } else if (!strcmp(*words, "--put") || !strcmp(*words, "--put-path")) {
            if (options->put_count == MOST_PUTS) {
                fail("one run can --put at most %d files; use --flash and run again", MOST_PUTS);
            }
            const char *path = options->puts[options->put_count].host_path = value_of(words);
            options->puts[options->put_count++].name =
                strcmp(*words, "--put") ? path : base_name(path);
        } else if (!strcmp(*words, "--radio")) {
            options->radio_off = !is_on(words);
        } else if (!strcmp(*words, "--ctrl-c")) {
            options->ctrl_c = is_on(words);
        } else if (!strcmp(*words, "--cut-at-write")) {
            options->cut_at_write = number_of(words, "writes");
        } else if (!strcmp(*words, "--ticks-wrap-in")) {
            options->ticks_wrap_in_ms = number_of(words, "milliseconds");
        } else if (!strcmp(*words, "--help") || !strcmp(*words, "-h")) {
            mp_hal_stdout_tx_str(help);
            console_exit(0);
        } else {
            fail("there is no option %s; see --help", *words);
        }
    }
    if (*words && !options->code) {
        options->script = *words++;
    }
    options->arguments = words;
}
