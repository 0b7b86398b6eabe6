# sealcrypto.mpy, the loadable module, and MicroPython's RISC-V QEMU port to test it on.
.PHONY: mpy prebuilt mpy-test-tools

TEST_TOOLS += mpy-test-tools
PREBUILT := modules/sealcrypto/prebuilt
PREBUILT_ARCHS := xtensawin rv32imc
MPY_SOURCES := tools/build-mpy host/sealcrypto/_selftest.py \
	$(shell find modules/sealcrypto -type f ! -name '*.py[ci]' ! -path '$(PREBUILT)/*')
mpy_packages = $(1:%=build/mpy/%/package/sealcrypto/package.json)

mpy: build/mpy/$(or $(ARCH),x64)/sealcrypto.mpy ## build the loadable module: ARCH=xtensawin, rv32imc or x64

build/mpy/%/sealcrypto.mpy: $(MPY_SOURCES) | mpy-micropython .venv/installed
	@MICROPY_DIR=$(MICROPY_TOP) tools/build-mpy $* $@

$(call mpy_packages,%): $(MPY_SOURCES) | mpy-micropython .venv/installed
	@rm -rf $(@D)
	@MICROPY_DIR=$(MICROPY_TOP) tools/build-mpy --package $* $(@D)

prebuilt: $(call mpy_packages,$(PREBUILT_ARCHS)) ## rebuild the native module that the package ships
	@rm -rf $(PREBUILT) && mkdir $(PREBUILT)
	@for arch in $(PREBUILT_ARCHS); do cp -R build/mpy/$$arch/package/sealcrypto $(PREBUILT)/$$arch; done

# A folder from which the shipped files are imported by the package's name.
build/mpy/%/shipped/sealcrypto:
	@mkdir -p $(@D) && ln -sfn ../../../../$(PREBUILT)/$* $@

mpy-test-tools: build/mpy/x64/sealcrypto.mpy $(call mpy_packages,x64 $(PREBUILT_ARCHS)) \
	$(PREBUILT_ARCHS:%=build/mpy/%/shipped/sealcrypto) \
	build/bin/micropython-rv32.elf build/conda/micropython/bin/micropython

build/conda/micropython/bin/micropython:
	@tools/conda-program micropython >/dev/null

# runtimes.mk is read after this file, so its variables need a second expansion.
.PHONY: mpy-micropython
.SECONDEXPANSION:
mpy-micropython: $$(MICROPY_SOURCE)

build/bin/micropython-rv32.elf: $$(RUNTIME_BUILD)/source ask-micropython
	@$(call announce,$@)
	@$(MAKE) $(micropython_flags) -C $(MICROPY_TOP)/ports/qemu BUILD=$(RUNTIME_BUILD)/virt-rv32 \
		-f $(CURDIR)/tests/sealcrypto/harness/virt_rv32/port.mk
	@$(call publish,$(RUNTIME_BUILD)/virt-rv32/firmware.elf,$@)
