// The matrix is made a polynomial at a time, and never held. Names in brackets are FIPS 203's.
#include "sc_mlkem.h"

#include "../common/lx106.h"
#include "../common/scrub.h"
#include "keccak.h"
#include "mlkem_internal.h"
#include "ring.h"

enum { RANK = 3, SEED_WORDS = 8, KEY_BITS = 12, U_BITS = 10, V_BITS = 4 };
#define BYTES_OF(bits) (32 * (bits))
#define MATRIX_SEED_AT (RANK * BYTES_OF(KEY_BITS))

typedef struct {
    union {
        sc_sponge sponge;
        uint32_t packed[8 * KEY_BITS];
    };
    uint32_t matrix_seed[SEED_WORDS]; // (rho)
    int32_t sum[SC_TERMS];
    int16_t factor[SC_TERMS + 8]; // the sampler may run past the end
    int16_t vector[RANK][SC_TERMS];
} workspace;

#ifdef __XTENSA_WINDOWED_ABI__
SC_DEFINE_STACK_SCRUB(scrub_stack, sizeof(workspace) + 1024)
#elif SC_LX106_ASSEMBLY
SC_DEFINE_STACK_SCRUB(scrub_stack, sizeof(workspace) + 368)
#else // the C permutation spills more
SC_DEFINE_STACK_SCRUB(scrub_stack, sizeof(workspace) + 152 * sizeof(void *))
#endif

// (G) of two seeds. Its two halves start at the sponge's state.
static void hash_seeds(sc_sponge *sponge, const uint32_t *one, const uint32_t *other) {
    sc_sponge_begin(sponge, SC_SHA3_512_RATE);
    sc_sponge_absorb(sponge, one, SEED_WORDS);
    sc_sponge_absorb(sponge, other, SEED_WORDS);
    sc_sponge_finish(sponge, SC_SHA3_END);
}

static void copy_seed(uint32_t *to, const uint32_t *from) {
    for (size_t i = 0; i < SEED_WORDS; i++) {
        to[i] = from[i];
    }
}

// (H)
static void hash_public_key(sc_sponge *sponge, uint32_t *hash, const uint8_t *public_key) {
    sc_sponge_begin(sponge, SC_SHA3_256_RATE);
    sc_sponge_absorb_bytes(sponge, public_key, SC_MLKEM768_PUBLIC_BYTES);
    sc_sponge_finish(sponge, SC_SHA3_END);
    copy_seed(hash, sponge->state);
}

SC_INLINE int16_t *keep_if_in_range(int16_t *next, uint32_t bits, uint32_t q) {
    *next = bits & 0xfff;
    return (bits & 0xfff) < q ? next + 1 : next;
}

// (SampleNTT), into `factor`. It branches, but on public values alone.
static void sample_matrix(workspace *w, uint32_t first, uint32_t second) {
    sc_sponge_begin(&w->sponge, SC_SHAKE128_RATE);
    sc_sponge_absorb(&w->sponge, w->matrix_seed, SEED_WORDS);
    sc_sponge_finish(&w->sponge, first | second << 8 | SC_SHAKE_END << 16);
    const uint32_t *words = w->sponge.state;
    for (int16_t *next = w->factor; next < w->factor + SC_TERMS; words += 3) {
        if (words == w->sponge.state + SC_SHAKE128_RATE) {
            sc_sponge_permute(&w->sponge);
            words = w->sponge.state;
        }
        const uint32_t a = words[0], b = words[1], c = words[2];
#define KEEP(bits) next = keep_if_in_range(next, bits, SC_Q)
        KEEP(a), KEEP(a >> 12), KEEP(a >> 24 | b << 8), KEEP(b >> 4);
        KEEP(b >> 16), KEEP(b >> 28 | c << 4), KEEP(c >> 8), KEEP(c >> 20);
    }
}

static void clear_sum(workspace *w) {
    sc_wipe(w->sum, sizeof w->sum);
}

static void add_noise(workspace *w, const uint32_t *seed, uint32_t number) {
    sc_sponge_begin(&w->sponge, SC_SHAKE256_RATE);
    sc_sponge_absorb(&w->sponge, seed, SEED_WORDS);
    sc_sponge_finish(&w->sponge, number | SC_SHAKE_END << 8);
    sc_ring_add_noise(w->sum, w->sponge.state);
}

static void transformed_noise(workspace *w, const uint32_t *seed, uint32_t number) {
    clear_sum(w);
    add_noise(w, seed, number);
    sc_ring_transform(w->sum);
}

// (s) or (y), times the R that reducing a product divides by.
static void secret_vector(workspace *w, const uint32_t *seed) {
    for (uint32_t i = 0; i < RANK; i++) {
        transformed_noise(w, seed, i);
        sc_ring_narrow(w->vector[i], w->sum, SC_RING_TIMES(SC_RING_R));
    }
}

static void unpack_factor(workspace *w, const uint8_t *bytes, unsigned bits) {
    sc_load_words(w->packed, bytes, 8 * bits);
    sc_ring_unpack(w->factor, w->packed, bits);
}

static SC_KERNEL void expand(sc_mlkem768_key *key) {
    workspace work, *w = &work;
    sc_load_words(w->matrix_seed, key->public_key + MATRIX_SEED_AT, SEED_WORDS);
    secret_vector(w, key->noise_seed);
    for (uint32_t row = 0; row < RANK; row++) {
        transformed_noise(w, key->noise_seed, RANK + row);
        sc_ring_scale(w->sum, SC_RING_TIMES(SC_RING_R));
        for (uint32_t column = 0; column < RANK; column++) {
            sample_matrix(w, column, row);
            sc_ring_multiply_add(w->sum, w->factor, w->vector[column]);
        }
        sc_ring_scale(w->sum, SC_RING_DIVIDE_BY_R);
        for (size_t i = 0; i < SC_TERMS; i++) {
            w->sum[i] += w->sum[i] >> 31 & SC_Q;
        }
        sc_ring_pack(w->packed, w->sum, KEY_BITS);
        sc_store_words(key->public_key + row * BYTES_OF(KEY_BITS), w->packed, 8 * KEY_BITS);
    }
    hash_public_key(&w->sponge, key->public_hash, key->public_key);
}

void sc_mlkem768_expand(sc_mlkem768_key *key) {
    sc_watchdog_hook();
    expand(key);
    scrub_stack();
}

static SC_KERNEL void split_seed(sc_mlkem768_key *key, const uint8_t *seed) {
    sc_sponge sponge;
    sc_sponge_begin(&sponge, SC_SHA3_512_RATE);
    sc_sponge_absorb_bytes(&sponge, seed, 32);
    sc_sponge_finish(&sponge, RANK | SC_SHA3_END << 8);
    sc_store_words(key->public_key + MATRIX_SEED_AT, sponge.state, SEED_WORDS);
    sc_now_public(key->public_key + MATRIX_SEED_AT, 32);
    copy_seed(key->noise_seed, sponge.state + SEED_WORDS);
    sc_load_words(key->rejection_seed, seed + 32, SEED_WORDS);
    sc_wipe(&sponge, sizeof sponge); // this frame lies above what the scrub reaches
}

void sc_mlkem768_generate(sc_mlkem768_key *key, const uint8_t seed[SC_MLKEM768_SEED_BYTES]) {
    split_seed(key, seed);
    sc_mlkem768_expand(key);
}

// (K-PKE.Encrypt), for one of the ciphertext's four polynomials, into `packed`. Returns its bits.
// The vector must be that of `coins`.
static unsigned encrypt_part(workspace *w, uint32_t part, const uint8_t *public_key,
                             const uint32_t *message, const uint32_t *coins) {
    clear_sum(w);
    for (uint32_t i = 0; i < RANK; i++) {
        if (part < RANK) {
            sample_matrix(w, part, i);
        } else {
            unpack_factor(w, public_key + i * BYTES_OF(KEY_BITS), KEY_BITS);
        }
        sc_ring_multiply_add(w->sum, w->factor, w->vector[i]);
    }
    sc_ring_scale(w->sum, SC_RING_DIVIDE_BY_R);
    sc_ring_transform_back(w->sum);
    add_noise(w, coins, RANK + part);
    if (part == RANK) {
        sc_ring_unpack(w->factor, message, 1);
        sc_ring_add_decompressed(w->sum, w->factor, 1, 1);
    }
    const unsigned bits = part < RANK ? U_BITS : V_BITS;
    sc_ring_compress(w->sum, bits);
    sc_ring_pack(w->packed, w->sum, bits);
    return bits;
}

// Gives the shared secret and the coins, and prepares for encrypt_part.
static void begin_encrypting(workspace *w, uint32_t *secret, uint32_t *coins,
                             const uint32_t *message, const uint8_t *public_key,
                             const uint32_t *public_hash) {
    hash_seeds(&w->sponge, message, public_hash);
    copy_seed(secret, w->sponge.state);
    copy_seed(coins, w->sponge.state + SEED_WORDS);
    sc_load_words(w->matrix_seed, public_key + MATRIX_SEED_AT, SEED_WORDS);
    secret_vector(w, coins);
}

static SC_KERNEL sc_status encapsulate(uint8_t *secret_out, uint8_t *ciphertext,
                                       const uint8_t *public_key, const uint8_t *random) {
    workspace work, *w = &work;
    for (size_t row = 0; row < RANK; row++) {
        unpack_factor(w, public_key + row * BYTES_OF(KEY_BITS), KEY_BITS);
        for (size_t i = 0; i < SC_TERMS; i++) {
            if (w->factor[i] >= SC_Q) {
                return SC_BAD_KEY;
            }
        }
    }
    uint32_t message[SEED_WORDS], secret[SEED_WORDS], coins[SEED_WORDS];
    sc_load_words(message, random, SEED_WORDS);
    hash_public_key(&w->sponge, coins, public_key);
    begin_encrypting(w, secret, coins, message, public_key, coins);
    for (uint32_t part = 0; part <= RANK; part++) {
        unsigned bits = encrypt_part(w, part, public_key, message, coins);
        sc_store_words(ciphertext + part * BYTES_OF(U_BITS), w->packed, 8 * bits);
    }
    sc_store_words(secret_out, secret, SEED_WORDS);
    return SC_OK;
}

sc_status sc_mlkem768_encapsulate(uint8_t secret[SC_MLKEM768_SECRET_BYTES],
                                  uint8_t ciphertext[SC_MLKEM768_CIPHERTEXT_BYTES],
                                  const uint8_t public_key[SC_MLKEM768_PUBLIC_BYTES],
                                  const uint8_t random[SC_MLKEM768_SECRET_BYTES]) {
    sc_watchdog_hook();
    sc_status status = encapsulate(secret, ciphertext, public_key, random);
    scrub_stack();
    return status;
}

// (K-PKE.Decrypt)
static void decrypt(workspace *w, uint32_t *message, const uint32_t *noise_seed,
                    const uint8_t *ciphertext) {
    secret_vector(w, noise_seed);
    for (size_t i = 0; i < RANK; i++) { // each of the vector gives way to its product with u
        clear_sum(w);
        unpack_factor(w, ciphertext + i * BYTES_OF(U_BITS), U_BITS);
        sc_ring_add_decompressed(w->sum, w->factor, U_BITS, -1);
        sc_ring_transform(w->sum);
        sc_ring_narrow(w->factor, w->sum, SC_RING_TIMES(1));
        clear_sum(w);
        sc_ring_multiply_add(w->sum, w->factor, w->vector[i]);
        sc_ring_narrow(w->vector[i], w->sum, SC_RING_DIVIDE_BY_R);
    }
    for (size_t i = 0; i < SC_TERMS; i++) {
        w->sum[i] = w->vector[0][i] + w->vector[1][i] + w->vector[2][i];
    }
    sc_ring_scale(w->sum, SC_RING_TIMES(1));
    sc_ring_transform_back(w->sum);
    unpack_factor(w, ciphertext + RANK * BYTES_OF(U_BITS), V_BITS);
    sc_ring_add_decompressed(w->sum, w->factor, V_BITS, 1);
    sc_ring_compress(w->sum, 1);
    sc_ring_pack(message, w->sum, 1);
}

static SC_KERNEL void decapsulate(uint8_t *secret_out, const sc_mlkem768_key *key,
                                  const uint8_t *ciphertext) {
    workspace work, *w = &work;
    uint32_t message[SEED_WORDS], secret[SEED_WORDS], coins[SEED_WORDS], difference = 0;
    decrypt(w, message, key->noise_seed, ciphertext);
    begin_encrypting(w, secret, coins, message, key->public_key, key->public_hash);
    for (uint32_t part = 0; part <= RANK; part++) {
        const size_t count = 8 * encrypt_part(w, part, key->public_key, message, coins);
        uint32_t *given = (uint32_t *)w->sum;
        sc_load_words(given, ciphertext + part * BYTES_OF(U_BITS), count);
        for (size_t i = 0; i < count; i++) {
            difference |= given[i] ^ w->packed[i];
        }
    }
    sc_sponge_begin(&w->sponge, SC_SHAKE256_RATE); // (J)
    sc_sponge_absorb(&w->sponge, key->rejection_seed, SEED_WORDS);
    sc_sponge_absorb_bytes(&w->sponge, ciphertext, SC_MLKEM768_CIPHERTEXT_BYTES);
    sc_sponge_finish(&w->sponge, SC_SHAKE_END);
    uint32_t negated = -difference;
    __asm__("" : "+r"(negated)); // or the compiler could see a comparison, and branch
    uint32_t is_altered = (uint32_t)((int32_t)(difference | negated) >> 31);
    __asm__("" : "+r"(is_altered));
    for (size_t i = 0; i < SEED_WORDS; i++) {
        secret[i] ^= is_altered & (secret[i] ^ w->sponge.state[i]);
    }
    sc_store_words(secret_out, secret, SEED_WORDS);
}

void sc_mlkem768_decapsulate(uint8_t secret[SC_MLKEM768_SECRET_BYTES], const sc_mlkem768_key *key,
                             const uint8_t ciphertext[SC_MLKEM768_CIPHERTEXT_BYTES]) {
    sc_watchdog_hook();
    decapsulate(secret, key, ciphertext);
    scrub_stack();
}
