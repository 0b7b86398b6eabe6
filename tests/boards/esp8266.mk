# Read after ports/esp8266/Makefile: builds the module by the port's own rules, without the SDK.
MODULE_O := $(filter $(BUILD)/sealcrypto/%,$(OBJ))
SUPPORT_O := $(BUILD)/shared/libc/string0.o $(BUILD)/start.o

$(BUILD)/start.o: $(dir $(lastword $(MAKEFILE_LIST)))start_lx106.c
	$(CC) $(CFLAGS) -I$(SEALCRYPTO_DIR) -c $< -o $@

# Only what the module's table reaches is kept, as in the firmware. MicroPython itself is absent.
$(BUILD)/module.elf: $(MODULE_O)
	$(LD) $(LDFLAGS) --unresolved-symbols=ignore-all -e sealcrypto_module -o $@ $^

# The same sections at lower addresses, since QEMU gives an Xtensa program only the first gigabyte.
$(BUILD)/low.ld: $(LD_FILES)
	sed -E 's/org = 0x3/org = 0x0/; s/org = 0x4/org = 0x1/' $< >$@

$(BUILD)/run_selftest.elf $(BUILD)/square_a_constant.elf: $(BUILD)/%.elf: $(MODULE_O) $(SUPPORT_O) $(BUILD)/low.ld
	$(LD) -nostdlib -T $(BUILD)/low.ld --gc-sections -e $* -o $@ $(filter %.o,$^)

# The files that our board builds otherwise than the port does, with nothing dropped.
$(BUILD)/interpreter.elf: $(patsubst %,$(BUILD)/py/%.o,bc gc map objfun vm)
	$(LD) -nostdlib -T $(LD_FILES) --unresolved-symbols=ignore-all -e mp_execute_bytecode -o $@ $^
