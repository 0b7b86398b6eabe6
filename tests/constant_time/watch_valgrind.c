// Secrets are marked undefined, so Memcheck objects to any branch or address derived from them.
#include "watch.h"

#include <stdbool.h>
#include <stdio.h>
#include <valgrind/memcheck.h>

static unsigned earlier_errors;

void watch_begin(const buffer *arguments, uint32_t secrets) {
    for (; secrets != 0; secrets >>= 1, arguments++) {
        if (secrets & 1) {
            VALGRIND_MAKE_MEM_UNDEFINED(arguments->bytes, arguments->length);
        }
    }
    earlier_errors = VALGRIND_COUNT_ERRORS;
}

void watch_end(sc_status *status, buffer output) {
    fprintf(stderr, "report %u\n", VALGRIND_COUNT_ERRORS - earlier_errors);
    VALGRIND_MAKE_MEM_DEFINED(status, sizeof *status);
    VALGRIND_MAKE_MEM_DEFINED(output.bytes, output.length);
}

bool __real_sc_equal(const uint8_t *a, const uint8_t *b, size_t length);

// A tag's verdict is made public during a call. The comparison is still watched.
bool __wrap_sc_equal(const uint8_t *a, const uint8_t *b, size_t length) {
    bool verdict = __real_sc_equal(a, b, length);
    VALGRIND_MAKE_MEM_DEFINED(&verdict, sizeof verdict);
    return verdict;
}

// ML-KEM's matrix comes from a seed that is hashed from the secret one, and then published.
void __wrap_sc_now_public(const void *bytes, size_t length) {
    VALGRIND_MAKE_MEM_DEFINED(bytes, length);
}
