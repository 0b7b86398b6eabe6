# build.py runs this in a build folder, where `harness` and `library` are links to the sources.
# It sets CC, OPTIMISE, TARGET_FLAGS, TARGET_SOURCES, TARGET_LINK and ADAPTER, and for a peer
# PEER_SOURCES and PEER_FLAGS. The goal JOB.elf is one job's program.
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules

BUILD := objects
CFLAGS := -std=gnu99 -ffunction-sections -fdata-sections $(TARGET_FLAGS) $(OPTIMISE)

ifeq ($(ADAPTER),sealcrypto)
SEALCRYPTO_DIR := library
SEALCRYPTO_GENERATED := generated
include library/sources.mk
SOURCES := $(SEALCRYPTO_SOURCES)
CFLAGS += $(SEALCRYPTO_CFLAGS)
else
SOURCES := $(addprefix library/,$(PEER_SOURCES))
CFLAGS += -Iharness $(PEER_FLAGS)
endif

objects = $(patsubst %,$(BUILD)/%.o,$(basename $(1)))
OBJECTS := $(call objects,inputs.c $(SOURCES) \
	$(addprefix harness/,main.c $(ADAPTER).c $(TARGET_SOURCES)))

$(BUILD)/harness/%.o: CFLAGS += -Wall -Wextra -Werror

define compile
$(BUILD)/%.o: %.$(1) $(filter %.mk %Makefile,$(MAKEFILE_LIST))
	@mkdir -p $$(@D)
	$$(CC) $$(CFLAGS) -MMD -MP -c $$< -o $$@
endef
$(foreach suffix,c S,$(eval $(call compile,$(suffix))))

link = $(CC) $(TARGET_FLAGS) $(OBJECTS) $(TARGET_LINK) -o $@ \
	-Wl,--gc-sections,--defsym=job=$(1),--defsym=prepare=$(2)
LINKED := $(OBJECTS) $(wildcard harness/*.ld)

empty.elf: $(LINKED)
	$(call link,nothing,nothing)

%.elf: $(LINKED)
	$(call link,job_$*,$(if $(filter %_keyed,$*),prepare_$*,nothing))

-include $(OBJECTS:.o=.d)
