// Apart from the driver, so that an algorithm's size can be found by linking without that.
#include "harness.h"

// script.py finds these words in the program, and writes a script over them.
const uint8_t script[SCRIPT_BYTES] LW_ROM = "The script goes here.";

uint8_t key[MOST_BYTES] LW_ALIGNED, nonce[MOST_BYTES] LW_ALIGNED, *state, *ad, *data, *tag;
size_t key_bytes, nonce_bytes, ad_bytes, data_bytes, tag_bytes;
bool verdict;

void nothing(void) {}
