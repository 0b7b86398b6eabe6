# Builds sealcrypto.mpy, or the package of parts, in the current folder. tools/build-mpy runs it,
# with ARCH, CROSS and PYTHON, and with links here named `sealcrypto`, `micropython` and `twin`, so
# that no path has a space in it or reaches the output.
SEALCRYPTO_DIR := sealcrypto
SEALCRYPTO_GENERATED := generated
override SEALCRYPTO_BACKEND := ours
override SEALCRYPTO_MBEDTLS :=
include $(SEALCRYPTO_DIR)/sources.mk

HERE := $(SEALCRYPTO_DIR)/loadable
PARTS := aes chacha20 hashes mlkem p521 x25519
BINDING := $(filter-out %/module.c,$(SEALCRYPTO_BINDING_SOURCES)) $(HERE)/runtime.c
OBJECTS := $(patsubst %.c,objects/%.o,$(BINDING) $(SEALCRYPTO_SOURCES))
LINK := "$(PYTHON)" -B $(HERE)/link.py micropython --arch $(ARCH)

flags_rv32imc = -march=rv32imc -mabi=ilp32 -mno-relax \
	$(addprefix --specs=,$(filter /%,$(shell $(CROSS)gcc --print-file-name=picolibc.specs)))
# The ESP8266's compiler can write for the ESP32, but has no wide multiply and cannot assemble calls.
flags_xtensawin = -DSC_WIDE_MULTIPLY=0 -mlongcalls \
	$(if $(findstring lx106,$(CROSS)),-mabi=windowed -Xassembler $(HERE)/windowed.s)
# The linker can take no table of code addresses.
FLAGS := -std=gnu99 -Os -Wall -Wextra -Werror -DNDEBUG -U_FORTIFY_SOURCE -fpic -fno-common \
	-fno-stack-protector -fno-jump-tables -fno-reorder-functions -fno-strict-aliasing \
	-ffunction-sections -fdata-sections $(flags_$(ARCH)) $(SEALCRYPTO_CFLAGS)

$(BINDING:%.c=objects/%.o) objects/module-%.o: FLAGS += -Wno-unused-parameter -I. \
	-isystem micropython -DNO_QSTR -DMICROPY_ENABLE_DYNRUNTIME -DMP_CONFIGFILE='<config.h>'

# Otherwise GCC sees that our memmove and memcpy are alike, and makes the first an inline memcpy.
objects/$(HERE)/runtime.o: FLAGS += -fno-builtin

.SECONDARY:
.PHONY: package
package: package.json

sealcrypto.mpy: objects/module-whole.o $(OBJECTS)
	$(LINK) --qstrs config.h -o $@ $^

$(PARTS:%=_%.mpy): _%.mpy: objects/module-%.o $(OBJECTS)
	$(LINK) --qstrs config.h -o $@ $^

__init__.mpy: $(HERE)/package.py
_selftest.mpy: twin/_selftest.py
__init__.mpy _selftest.mpy:
	"$(PYTHON)" -m mpy_cross -s sealcrypto/$(@:.mpy=.py) -o $@ $<

# For mip, which takes each address as relative to this file's.
package.json: __init__.mpy _selftest.mpy $(PARTS:%=_%.mpy)
	"$(PYTHON)" -B $(HERE)/mip_index.py $^ >$@

config.h:
	$(LINK) --preprocess -o $@ $(BINDING) $(HERE)/module.c $(SEALCRYPTO_DIR)/extmod/exports.h

objects/module-%.o: $(HERE)/module.c config.h
	mkdir -p $(@D)
	$(CROSS)gcc $(FLAGS) -DPART=$* -c -o $@ $<

objects/%.o: %.c config.h
	mkdir -p $(@D)
	$(CROSS)gcc $(FLAGS) -c -o $@ $<
