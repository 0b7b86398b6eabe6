# sealcrypto as a user C module. sources.mk describes SEALCRYPTO_BACKEND and SEALCRYPTO_MBEDTLS.
# As with any of MicroPython's options, change them only in a clean build folder.

SEALCRYPTO_DIR := $(USERMOD_DIR)
SEALCRYPTO_GENERATED := $(BUILD)/sealcrypto-generated
include $(SEALCRYPTO_DIR)/sources.mk

# Make this empty on a port that compiles mbedTLS itself.
SEALCRYPTO_MBEDTLS_LIBS ?= -lmbedcrypto

# The ESP8266's linker script puts a user module's code in instruction RAM, which is nearly full,
# unless the object's path has "extmod/" in it. So the binding's folder has that name, and the path
# of every other source goes through it.
SRC_USERMOD_C += $(SEALCRYPTO_BINDING_SOURCES)
SRC_USERMOD_LIB_C += $(SEALCRYPTO_SOURCES:$(SEALCRYPTO_DIR)/%=$(SEALCRYPTO_DIR)/extmod/../%)

# Whatever the port's own level, as sc_base.h demands.
$(BUILD)/sealcrypto/%.o: CFLAGS += -Os

CFLAGS_USERMOD += $(SEALCRYPTO_CFLAGS) -DSEALCRYPTO_BACKEND_NAME=$(SEALCRYPTO_BACKEND_NAME)
LDFLAGS_USERMOD += $(if $(strip $(SEALCRYPTO_MBEDTLS)),$(SEALCRYPTO_MBEDTLS_LIBS))
