# The primitives' sources, for MicroPython and for any harness. They need no MicroPython header.
#
# Set before including:
#   SEALCRYPTO_DIR        this folder
#   SEALCRYPTO_GENERATED  a build folder, for generated headers
#   SEALCRYPTO_BACKEND    ours (the default) or mbedtls
#   SEALCRYPTO_MBEDTLS    instead, to mix: the primitives to take from mbedTLS
#
# Then compile SEALCRYPTO_SOURCES with SEALCRYPTO_CFLAGS, and supply sc_watchdog_hook. To build more
# than one choice in a makefile, use $(call sealcrypto_sources,PRIMITIVES_FROM_MBEDTLS).

SEALCRYPTO_PRIMITIVES := aes chacha20 sha256 hmac hkdf x25519 p521

SEALCRYPTO_BACKEND ?= ours
ifeq ($(SEALCRYPTO_BACKEND),mbedtls)
SEALCRYPTO_MBEDTLS ?= $(SEALCRYPTO_PRIMITIVES)
else ifneq ($(SEALCRYPTO_BACKEND),ours)
$(error SEALCRYPTO_BACKEND is "$(SEALCRYPTO_BACKEND)": choose ours or mbedtls)
endif
ifneq ($(filter-out $(SEALCRYPTO_PRIMITIVES),$(SEALCRYPTO_MBEDTLS)),)
$(error SEALCRYPTO_MBEDTLS is "$(SEALCRYPTO_MBEDTLS)": choose among $(SEALCRYPTO_PRIMITIVES))
endif

include $(SEALCRYPTO_DIR)/curves/sources.mk
include $(SEALCRYPTO_DIR)/ours/aesgen/sources.mk

# mbedTLS has no ML-KEM, so every back end takes ours.
sealcrypto_mlkem := mlkem/keccak.c mlkem/mlkem.c mlkem/ring.c
sealcrypto_common := common/bytes.c common/selftest.c $(sealcrypto_mlkem)
sealcrypto_curves := $(SEALCRYPTO_CURVE_SOURCES:$(SEALCRYPTO_DIR)/%=%)

sealcrypto_ours_aes := ours/aes_core.c ours/aes_ctr.c ours/aes_gcm.c ours/aes_rounds.c ours/ghash.c
sealcrypto_ours_chacha20 := ours/chacha20.c ours/chacha20_poly1305.c ours/poly1305.c
sealcrypto_ours_sha256 := ours/sha256.c
sealcrypto_ours_hmac := ours/hmac.c ours/hmac_key.c
sealcrypto_ours_hkdf := ours/hkdf.c ours/hmac_key.c
sealcrypto_ours_x25519 := $(filter-out curves/p521%,$(sealcrypto_curves))
sealcrypto_ours_p521 := $(filter-out curves/x25519%,$(sealcrypto_curves))

sealcrypto_sources = $(addprefix $(SEALCRYPTO_DIR)/,$(sort $(sealcrypto_common) \
	$(foreach name,$(filter-out $(1),$(SEALCRYPTO_PRIMITIVES)),$(sealcrypto_ours_$(name))) \
	$(foreach name,$(1),with_mbedtls/$(name).c) \
	$(if $(filter x25519 p521,$(1)),with_mbedtls/ecp.c)))

SEALCRYPTO_SOURCES := $(call sealcrypto_sources,$(SEALCRYPTO_MBEDTLS))
SEALCRYPTO_CFLAGS := $(SEALCRYPTO_CURVE_CFLAGS)

# The MicroPython binding, which supplies the hook, and what it reports as sealcrypto.BACKEND.
SEALCRYPTO_BINDING_SOURCES := $(addprefix $(SEALCRYPTO_DIR)/extmod/, \
	aead.c agreement.c arguments.c functions.c kem.c module.c)
SEALCRYPTO_BACKEND_NAME := $(if $(strip $(SEALCRYPTO_MBEDTLS)),$(if \
	$(filter-out $(SEALCRYPTO_MBEDTLS),$(SEALCRYPTO_PRIMITIVES)),mixed,mbedtls),sealcrypto)
