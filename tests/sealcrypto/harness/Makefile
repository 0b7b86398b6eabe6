# Run from the top of the checkout, by `make conformance-harnesses`.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:

HERE := tests/sealcrypto/harness
OUT := build/conformance
SEALCRYPTO_DIR := modules/sealcrypto
SEALCRYPTO_GENERATED := $(OUT)/generated
include $(SEALCRYPTO_DIR)/sources.mk

FLAGS := -std=gnu99 -Wall -Wextra -Werror $(SEALCRYPTO_CFLAGS) -I$(SEALCRYPTO_DIR)/curves \
	-DSC_ANY_OPTIMISATION

# Each toolchain is a compiler with its flags, and has a folder of objects.
TOOLCHAINS := sanitized sanitized-13bit host lx106-Os lx106-O2 rv32-Os rv32-O2 lx106-portable
sanitized := $(CC) -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
sanitized-13bit := $(sanitized) -DSC_WIDE_MULTIPLY=0
host := $(CC) -O2
lx106 := xtensa-lx106-elf-gcc -mlongcalls -mtext-section-literals -mforce-l32
lx106-Os := $(lx106) -Os
lx106-O2 := $(lx106) -O2
rv32 := riscv64-unknown-elf-gcc -march=rv32imc -mabi=ilp32 --specs=picolibc.specs
rv32-Os := $(rv32) -Os
rv32-O2 := $(rv32) -O2
lx106-portable := $(lx106) -Os -DSC_PORTABLE

define compile
$(OUT)/objects/$(1)/%.o: %.c $(HERE)/Makefile $(SEALCRYPTO_CURVE_STAMP)
	@mkdir -p $$(@D)
	$$($(1)) $$(FLAGS) -MMD -MP -c $$< -o $$@
endef
$(foreach toolchain,$(TOOLCHAINS),$(eval $(call compile,$(toolchain))))

# Takes a name, a toolchain, a platform, sources and link flags.
define program
all: $(OUT)/$(1)
$(OUT)/$(1): $(patsubst %.c,$(OUT)/objects/$(2)/%.o,$(HERE)/protocol.c $(HERE)/platform_$(3).c $(4))
	$$($(2)) $$^ $(5) -o $$@
endef

OURS := $(HERE)/primitives.c $(call sealcrypto_sources,)
MBEDTLS := $(HERE)/primitives.c $(call sealcrypto_sources,$(SEALCRYPTO_PRIMITIVES))
CURVES := $(HERE)/curve_internals.c $(SEALCRYPTO_CURVE_SOURCES)
MLKEM := $(HERE)/mlkem_stack.c $(addprefix $(SEALCRYPTO_DIR)/,common/bytes.c $(sealcrypto_mlkem))
# Without libgcc, a 64-bit operation or a division in the curves fails to link.
BARE := -static -nostdlib -L/usr/lib/xtensa-lx106-elf/lib -lc
# Nothing sets the global pointer, so the linker may not use it.
BARE_RV32 := -nostartfiles -T$(HERE)/rv32.ld -Wl,--no-relax
# Lazy binding would run the dynamic linker on the stack that the tests watch.
BIND_NOW := -Wl,-z,now

$(eval $(call program,ours,sanitized,host,$(OURS)))
$(eval $(call program,ours-lx106,lx106-Os,bare,$(OURS),$(BARE)))
$(eval $(call program,mbedtls,sanitized,host,$(MBEDTLS),-lmbedcrypto))
$(eval $(call program,curves-sanitized,sanitized,host,$(CURVES)))
$(eval $(call program,ours-13bit,sanitized-13bit,host,$(OURS)))
$(eval $(call program,curves-sanitized-13bit,sanitized-13bit,host,$(CURVES)))
$(eval $(call program,curves-rv32-Os,rv32-Os,bare,$(CURVES),$$(BARE_RV32)))
$(eval $(call program,curves-rv32-O2,rv32-O2,bare,$(CURVES),$$(BARE_RV32)))
$(eval $(call program,rv32,rv32-O2,bare,$(OURS),$$(BARE_RV32)))
$(eval $(call program,curves-host,host,host,$(CURVES),$$(BIND_NOW)))
$(eval $(call program,curves-lx106-Os,lx106-Os,bare,$(CURVES),$(BARE)))
$(eval $(call program,curves-lx106-O2,lx106-O2,bare,$(CURVES),$(BARE)))
$(eval $(call program,curves-lx106-portable,lx106-portable,bare,$(CURVES),$(BARE)))

AES := $(HERE)/aes_internals.c $(addprefix $(SEALCRYPTO_DIR)/,common/bytes.c $(sealcrypto_ours_aes))
$(eval $(call program,aes-lx106-Os,lx106-Os,bare,$(AES),$(BARE)))
$(eval $(call program,aes-lx106-O2,lx106-O2,bare,$(AES),$(BARE)))
$(eval $(call program,mlkem-lx106-Os,lx106-Os,bare,$(MLKEM),$(BARE)))
$(eval $(call program,mlkem-rv32-Os,rv32-Os,bare,$(MLKEM),$$(BARE_RV32)))

.PHONY: all
-include $(shell find $(OUT)/objects -name '*.d' 2>/dev/null)
