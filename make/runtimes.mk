# MicroPython with our modules and the node frozen in: the unix port, and an emulated ESP8266. Also an
# emulated ESP32, which has neither.
MICROPY_VERSION := 1.25.0
MICROPY_DEBIAN := micropython_$(MICROPY_VERSION)+ds.orig.tar.xz
MICROPY_DEBIAN_SHA256 := 7b25be99a502f070b2de81dafc08da7051d992325d6e67daa9045a918fffdbea
UMQTT_VERSION := 1.3.4
UMQTT_SHA256 := b6a2520239e3992c63a7de9370ee9b3d9d27819a90359c521f1c0f7ccab8d12f

# A rule that needs MicroPython's source, at $(MICROPY_TOP), depends on $(MICROPY_SOURCE).
MICROPY_TOP := $(abspath $(or $(MICROPY_DIR),build/src/micropython))
MICROPY_SOURCE := $(MICROPY_TOP)/py/mkenv.mk
UMQTT_DIR := $(or $(wildcard $(MICROPY_TOP)/lib/micropython-lib/micropython/umqtt.simple), \
	$(CURDIR)/build/src/umqtt)
RUNTIME_BUILD := $(CURDIR)/build/runtimes
MPY_CROSS := $(RUNTIME_BUILD)/mpy-cross/mpy-cross
EMULATORS := build/bin/micropython-esp8266 build/bin/micropython-esp32
TIMED := build/bin/micropython-esp8266-timed
NODE_RUNTIMES := $(EMULATORS) $(TIMED) build/bin/micropython
RUNTIMES := $(NODE_RUNTIMES) build/bin/micropython-mbedtls

TEST_TOOLS += $(RUNTIMES)
.PHONY: runtimes node-runtimes ask-micropython

runtimes: $(RUNTIMES) ## build MicroPython for this machine and for the emulated boards
node-runtimes: $(NODE_RUNTIMES)

$(MICROPY_SOURCE): | packages
ifeq ($(MICROPY_DIR),)
	@tools/fetch-debian-source micropython $(MICROPY_DEBIAN) $(MICROPY_DEBIAN_SHA256) $(MICROPY_TOP)
else
	$(error MICROPY_DIR=$(MICROPY_DIR) is not a MicroPython checkout; correct it or unset it)
endif

$(CURDIR)/build/src/umqtt/umqtt/simple.py: | .venv/installed
	@tools/fetch-python-source micropython-umqtt-simple==$(UMQTT_VERSION) $(UMQTT_SHA256) build/src/umqtt

# Objects from one source tree are of no use with another.
$(RUNTIME_BUILD)/source: ask-micropython | $(MICROPY_SOURCE)
	@source="$(MICROPY_TOP) $(UMQTT_DIR)"; [ "$$(cat $@ 2>/dev/null)" = "$$source" ] || \
		{ rm -rf $(@D) && mkdir -p $(@D) && echo "$$source" >$@; }

# Debian's source has no .git, so its build would report this project's commit as its version.
ifeq ($(MICROPY_DIR),)
export MICROPY_GIT_TAG := v$(MICROPY_VERSION)
endif

# MicroPython's makefiles know what is out of date, but name every file on standard output.
micropython_flags = -s $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) >/dev/null
port_flags = $(micropython_flags) SEALMOTE=$(CURDIR) MICROPY_TOP=$(MICROPY_TOP) \
	MICROPY_MPYCROSS=$(MPY_CROSS) UMQTT_DIR=$(strip $(UMQTT_DIR))
require = for name in $(1); do \
	command -v $$name >/dev/null || { echo "error: $$name is not installed" >&2; exit 1; }; done
announce = [ -e $@ ] || echo "Building $(1)"
# By renaming, so that a running program is left alone.
publish = mkdir -p $(dir $(2)) && { cmp -s $(1) $(2) || { cp $(1) $(2).new && mv $(2).new $(2); }; }
PORT_NEEDS := ask-micropython $(MPY_CROSS) $(strip $(UMQTT_DIR))/umqtt/simple.py

# It compiles a few small files, so optimising it would cost more time than it saves.
$(MPY_CROSS): $(RUNTIME_BUILD)/source ask-micropython
	@$(call announce,mpy-cross)
	@$(MAKE) $(micropython_flags) -C $(MICROPY_TOP)/mpy-cross BUILD=$(@D) COPT=-O0 CSUPEROPT= CWARN=

build/bin/micropython: $(PORT_NEEDS)
	@$(call announce,$@)
	@$(MAKE) $(port_flags) -C $(MICROPY_TOP)/ports/unix -f $(CURDIR)/boards/UNIX/ours.mk \
		BUILD=$(RUNTIME_BUILD)/unix
	@$(call publish,$(RUNTIME_BUILD)/unix/micropython,$@)

build/bin/micropython-mbedtls: ask-micropython build/bin/micropython
	@$(call announce,$@)
	@$(MAKE) $(port_flags) -C $(MICROPY_TOP)/ports/unix -f $(CURDIR)/boards/UNIX/mbedtls.mk \
		BUILD=$(RUNTIME_BUILD)/unix-mbedtls CORE_BUILD=$(RUNTIME_BUILD)/unix
	@$(call publish,$(RUNTIME_BUILD)/unix-mbedtls/micropython-mbedtls,$@)

$(EMULATORS): build/bin/micropython-esp%: $(PORT_NEEDS)
	@$(call require,xtensa-lx106-elf-gcc qemu-xtensa)
	@$(call announce,$@)
	@$(MAKE) $(port_flags) -C boards/ESP$*_EMULATED BUILD=$(RUNTIME_BUILD)/esp$*
	@$(call publish,$(RUNTIME_BUILD)/esp$*/firmware.elf,$@.elf)
	@$(call publish,boards/emulator/launch,$@)

$(TIMED).so: $(wildcard boards/timed/*) boards/emulator/clock_model.h tools/qemu_plugin.h
	@mkdir -p $(@D)
	@$(CC) -O2 -Wall -Wextra -Werror -shared -fPIC -fvisibility=hidden -Itools -o $@.new \
		$(filter %.c,$^) && mv $@.new $@

$(TIMED): build/bin/micropython-esp8266 ask-micropython $(TIMED).so
	@set -- $$(xtensa-lx106-elf-readelf -lW $<.elf | grep -m1 LOAD) && \
		printf '%x-%x\n' $$(($$3)) $$(($$3 + $$5)) >$(RUNTIME_BUILD)/timed.flash
	@$(call publish,$(RUNTIME_BUILD)/timed.flash,$@.flash)
	@$(call publish,boards/emulator/launch,$@)
