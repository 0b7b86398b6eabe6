// What the constant-time checks reach into.
#ifndef SC_MLKEM_INTERNAL_H
#define SC_MLKEM_INTERNAL_H

#include "sc_mlkem.h"

// Completes a key that has its noise seed, and the matrix's seed at its public key's end.
void sc_mlkem768_expand(sc_mlkem768_key *key);

#endif
