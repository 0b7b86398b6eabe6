// The least of mbedTLS that does the jobs, with its faster options.
// It stands before the library on the include path, and so replaces the header of this name.
#define MBEDTLS_AES_C
#define MBEDTLS_AES_ROM_TABLES
#define MBEDTLS_BIGNUM_C
#define MBEDTLS_BLOCK_CIPHER_NO_DECRYPT
#define MBEDTLS_CHACHA20_C
#define MBEDTLS_CHACHAPOLY_C
#define MBEDTLS_CIPHER_MODE_CTR
#define MBEDTLS_ECP_C
#ifndef MBEDTLS_ECP_DP_SECP521R1_ENABLED // one curve a build, as variants.csv chooses
#define MBEDTLS_ECP_DP_CURVE25519_ENABLED 1
#endif
#define MBEDTLS_ECP_NIST_OPTIM
#define MBEDTLS_GCM_C
#define MBEDTLS_HAVE_ASM
#define MBEDTLS_POLY1305_C
#define MBEDTLS_SHA256_C

#include <stddef.h>
void *bench_calloc(size_t count, size_t size);
void bench_free(void *block);
#define MBEDTLS_PLATFORM_C
#define MBEDTLS_PLATFORM_MEMORY
#define MBEDTLS_PLATFORM_CALLOC_MACRO bench_calloc
#define MBEDTLS_PLATFORM_FREE_MACRO bench_free
