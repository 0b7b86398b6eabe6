// One job in one program. The linker chooses the job, so the image holds nothing else.
#ifndef BENCH_H
#define BENCH_H

#include <stddef.h>
#include <stdint.h>

// jobs.py writes these, as inputs.c. They are in RAM and aligned to a word.
extern uint8_t key[32], iv[16], nonce[12], ad[9], message[128];
extern uint8_t x25519_private[32], x25519_peer[32], p521_private[66], p521_peer[133];
extern uint8_t mlkem_seed[64], mlkem_ciphertext[1088];

// It starts as a copy of `message`, for libraries that work in place.
extern uint8_t output[144];

// An adapter defines job_NAME for each job, and prepare_NAME for what a keyed job leaves out.
void prepare(void);
void job(void);

#define STACK_WORDS 16384

// A target supplies these three. `measure` runs a function on the given stack of STACK_WORDS, and
// returns the cost in the target's own ticks.
uint32_t measure(void (*function)(void), uint32_t *stack, uint32_t *stack_end);
void known_loop(void);
void put(char character);

#endif
