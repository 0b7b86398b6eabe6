# Firmware for real chips. docs/internals/firmware.md says what it needs. The image is a home node's,
# unless EXTRAS="lab simulation" adds either or both.
.PHONY: firmware

# runtimes.mk exports the tag of Debian's MicroPython, which is not the release that this fetches.
firmware: | .venv/installed ## build build/firmware/BOARD.bin; BOARD is ESP8266, ESP32, ESP32_S3 or ESP32_C3
	@$(if $(MICROPY_DIR),,env -u MICROPY_GIT_TAG) \
		$(BIN)/python tools/build-firmware "$(BOARD)" "build/firmware/$(BOARD).bin" $(EXTRAS)
	@echo "Wrote build/firmware/$(BOARD).bin"
