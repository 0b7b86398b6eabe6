#include "options.h"

#include <string.h>

#include "py/mphal.h"

#include "console.h"

enum { LATEST_WRAP_MS = 1000000 }; // ticks_us has a period of 1,073,741 ms

static const char help[] =
    "usage: micropython-esp8266 [OPTION]... [-c CODE | SCRIPT] [ARGUMENT]...\n"
    "\n"
    "MicroPython on an emulated ESP8266. With no CODE or SCRIPT, it gives the REPL.\n"
    "\n"
    "  --flash FILE        keep the board's filesystem in FILE, which is made if it is new\n"
    "  --put FILE          first copy FILE to the board, under its base name; may be repeated\n"
    "  --ticks-wrap-in MS  start the tick counters MS milliseconds before they wrap\n";

static const char *value_of(char **option) {
    if (!option[1]) {
        fail("%s needs a value; see --help", option[0]);
    }
    return option[1];
}

static uint32_t parse_wrap(const char *text) {
    uint32_t ms = 0;
    const char *digit = text;
    for (; *digit >= '0' && *digit <= '9' && ms <= LATEST_WRAP_MS; digit++) {
        ms = ms * 10 + (*digit - '0');
    }
    if (digit == text || *digit || ms > LATEST_WRAP_MS) {
        fail("--ticks-wrap-in takes 0 to %d milliseconds, not '%s'", LATEST_WRAP_MS, text);
    }
    return ms;
}

void options_parse(options_t *options, char **words) {
    for (; *words && **words == '-' && !options->code; words += 2) {
        if (!strcmp(*words, "-c")) {
            options->code = value_of(words);
        } else if (!strcmp(*words, "--flash")) {
            options->flash = value_of(words);
        } else if (!strcmp(*words, "--put")) {
            if (options->put_count == MOST_PUTS) {
                fail("one run can --put at most %d files; use --flash and run again", MOST_PUTS);
            }
            options->puts[options->put_count++] = value_of(words);
        } else if (!strcmp(*words, "--ticks-wrap-in")) {
            options->ticks_wrap_in_ms = parse_wrap(value_of(words));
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
