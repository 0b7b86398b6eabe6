#include "protocol.h"

#include <string.h>

#define MAX_ARGUMENTS 6
#define MAX_LINE 32768

static char line[MAX_LINE];
static size_t offset;
static buffer reply;

// The words that the binding raises, so that one test serves every implementation.
static const char *const errors[] = {
    [SC_BAD_LENGTH] = "error ValueError: length must be 0 to 8160", // only HKDF is sent a bad one
    [SC_BAD_TAG] = "error InvalidTag: ",
    [SC_BAD_POINT] = "error ValueError: peer is not a valid point",
    [SC_BAD_SCALAR] = "error ValueError: private is out of range",
    [SC_BACKEND_FAILED] = "error RuntimeError: mbedTLS failed",
    [SC_BAD_KEY] = "error ValueError: public is not a valid key",
};

// A buffer ends where its block does, so AddressSanitizer sees an overrun of one byte.
static buffer new_buffer(size_t length) {
    return (buffer){(uint8_t *)allocate(offset + length) + offset, length};
}

uint8_t *result(size_t length) {
    reply = new_buffer(length);
    memset(reply.bytes, 0xa5, length);
    return reply.bytes;
}

int32_t integer(buffer argument) {
    uint32_t number = 0;
    for (size_t i = 0; i < argument.length; i++) {
        number = number << 8 | argument.bytes[i];
    }
    return (int32_t)number;
}

// The client awaits each reply, so a read never runs into the next request.
static int read_line(void) {
    size_t length = 0;
    do {
        long count = read_input(line + length, MAX_LINE - length);
        if (count <= 0) {
            return 0;
        }
        length += (size_t)count;
    } while (line[length - 1] != '\n');
    line[length - 1] = '\0';
    return 1;
}

static const char *next_word(char **rest) {
    const char *word = *rest;
    *rest += strcspn(word, " ");
    if (**rest) {
        *(*rest)++ = '\0';
    }
    return word;
}

static unsigned nibble(char digit) {
    return (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

static buffer zeros(const char *count) {
    size_t length = 0;
    while (*count) {
        length = length << 4 | nibble(*count++);
    }
    buffer argument = new_buffer(length);
    memset(argument.bytes, 0, length);
    return argument;
}

static buffer from_hex(const char *hex) {
    buffer argument = new_buffer(strlen(hex) / 2);
    for (size_t i = 0; i < argument.length; i++) {
        argument.bytes[i] = (uint8_t)(nibble(hex[2 * i]) << 4 | nibble(hex[2 * i + 1]));
    }
    return argument;
}

static int write_reply(sc_status status) {
    strcpy(line, status == SC_OK ? "ok " : errors[status]);
    char *end = line + strlen(line);
    for (size_t i = 0; status == SC_OK && i < 2 * reply.length; i++) {
        *end++ = "0123456789abcdef"[reply.bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    }
    *end++ = '\n';
    return write_output(line, (size_t)(end - line)) == end - line;
}

int serve(void) {
    while (read_line()) {
        char *rest = line;
        const char *name = next_word(&rest);
        offset = nibble(*next_word(&rest));
        buffer arguments[MAX_ARGUMENTS];
        for (unsigned i = 0; i < MAX_ARGUMENTS && *rest; i++) {
            const char *word = next_word(&rest);
            arguments[i] = *word == '-' ? zeros(word + 1) : from_hex(word);
        }
        const command *chosen = commands;
        while (chosen->name && strcmp(chosen->name, name) != 0) {
            chosen++;
        }
        reply.length = 0;
        if (!chosen->name || !write_reply(chosen->run(arguments))) {
            return 1;
        }
        release_all();
    }
    return 0;
}
