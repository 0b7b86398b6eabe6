// The jobs, by mbedTLS. Its allocator and blinding generator are cheaper than real ones.
#define MBEDTLS_ALLOW_PRIVATE_ACCESS
#include <string.h>

#include "bench.h"
#include "mbedtls/aes.h"
#include "mbedtls/chachapoly.h"
#include "mbedtls/ecp.h"
#include "mbedtls/gcm.h"
#include "mbedtls/sha256.h"

// Blocks are counted in cells. The cell before a block holds its size, or links it to a free list.
typedef union cell {
    size_t cells;
    union cell *next;
    uint64_t alignment;
} cell;

enum { HEAP_CELLS = 8192, MAX_CELLS = 256 };
static cell heap[HEAP_CELLS], *free_lists[MAX_CELLS];
static size_t cells_used;

void *bench_calloc(size_t count, size_t size) {
    size_t cells = (count * size + sizeof(cell) - 1) / sizeof(cell);
    if (cells >= MAX_CELLS || cells_used + cells >= HEAP_CELLS) {
        return NULL;
    }
    cell *block = free_lists[cells];
    if (block) {
        free_lists[cells] = block->next;
    } else {
        block = heap + cells_used;
        cells_used += cells + 1;
    }
    block->cells = cells;
    return memset(block + 1, 0, count * size);
}

void bench_free(void *memory) {
    if (memory) {
        cell *block = (cell *)memory - 1, **list = free_lists + block->cells;
        block->next = *list;
        *list = block;
    }
}

static int blinding(void *unused, unsigned char *bytes, size_t length) {
    static uint32_t state = 1;
    (void)unused;
    while (length--) {
        state = state * 1664525 + 1013904223;
        *bytes++ = state >> 24;
    }
    return 0;
}

static void aes_ctr(unsigned bits) {
    static mbedtls_aes_context aes;
    uint8_t counter[16], stream[16];
    size_t offset = 0;
    memcpy(counter, iv, sizeof counter);
    mbedtls_aes_setkey_enc(&aes, key, bits);
    mbedtls_aes_crypt_ctr(&aes, sizeof message, &offset, counter, stream, message, output);
}

static mbedtls_gcm_context gcm;

#define AES_JOBS(bits)                                                                             \
    void job_aes##bits##_ctr(void) {                                                               \
        aes_ctr(bits);                                                                             \
    }                                                                                              \
    void prepare_aes##bits##_gcm_keyed(void) {                                                     \
        mbedtls_gcm_setkey(&gcm, MBEDTLS_CIPHER_ID_AES, key, bits);                                \
    }                                                                                              \
    void job_aes##bits##_gcm_keyed(void) {                                                         \
        mbedtls_gcm_crypt_and_tag(&gcm, MBEDTLS_GCM_ENCRYPT, sizeof message, nonce, sizeof nonce,  \
                                  ad, sizeof ad, message, output, 16, output + sizeof message);    \
    }                                                                                              \
    void job_aes##bits##_gcm(void) {                                                               \
        prepare_aes##bits##_gcm_keyed();                                                           \
        job_aes##bits##_gcm_keyed();                                                               \
    }

AES_JOBS(128)
AES_JOBS(192)
AES_JOBS(256)

void job_chacha20(void) {
    mbedtls_chacha20_crypt(key, iv + 4, 0, sizeof message, message, output);
}

void job_chacha20_poly1305(void) {
    static mbedtls_chachapoly_context aead;
    mbedtls_chachapoly_setkey(&aead, key);
    mbedtls_chachapoly_encrypt_and_tag(&aead, sizeof message, nonce, ad, sizeof ad, message, output,
                                       output + sizeof message);
}

void job_sha256(void) {
    mbedtls_sha256(message, sizeof message, output, 0);
}

static mbedtls_ecp_keypair pair;
static mbedtls_ecp_point product;

// Multiplies `peer`, or the generator if that is NULL, and writes the encoded point.
static void multiply(uint8_t *encoded, mbedtls_ecp_group_id curve, const uint8_t *scalar,
                     size_t scalar_bytes, const uint8_t *peer, size_t point_bytes) {
    mbedtls_ecp_keypair_init(&pair);
    mbedtls_ecp_point_init(&product);
    mbedtls_ecp_read_key(curve, &pair, scalar, scalar_bytes);
    if (peer) {
        mbedtls_ecp_point_read_binary(&pair.grp, &pair.Q, peer, point_bytes);
    }
    mbedtls_ecp_mul(&pair.grp, &product, &pair.d, peer ? &pair.Q : &pair.grp.G, blinding, NULL);
    mbedtls_ecp_point_write_binary(&pair.grp, &product, MBEDTLS_ECP_PF_UNCOMPRESSED, &point_bytes,
                                   encoded, point_bytes);
    mbedtls_ecp_point_free(&product);
    mbedtls_ecp_keypair_free(&pair);
}

void job_x25519_keygen(void) {
    multiply(output, MBEDTLS_ECP_DP_CURVE25519, x25519_private, 32, NULL, 32);
}

void job_x25519_shared(void) {
    multiply(output, MBEDTLS_ECP_DP_CURVE25519, x25519_private, 32, x25519_peer, 32);
}

void job_p521_keygen(void) {
    multiply(output, MBEDTLS_ECP_DP_SECP521R1, p521_private, 66, NULL, 133);
}

void job_p521_shared(void) {
    static uint8_t point[133];
    multiply(point, MBEDTLS_ECP_DP_SECP521R1, p521_private, 66, p521_peer, 133);
    memcpy(output, point + 1, 66);
}
