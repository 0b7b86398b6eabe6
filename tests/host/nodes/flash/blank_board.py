"""A whole board on one port: esptool meets the bootloader, and mpremote the emulated board."""

import os
import select
import socket
import subprocess

from host.nodes.flash.rom_loader import SYNC, RomLoader
from support import ESP8266

OLD = 0x5A  # what its flash holds at first
_SYNC = bytes([0xC0, 0, SYNC, 36, 0])


class BlankBoard(RomLoader):
    """Has no prompt until its flash holds the image. The emulator then plays the image."""

    def __init__(self, image, folder, board="ESP8266", emulator=ESP8266):
        super().__init__(board, fill=OLD)
        self._image, self._files = image.read_bytes(), folder / "files.img"
        self._emulator, self._process = emulator, None
        self.erasures = 0

    def is_untouched(self):
        return self.flash.count(OLD) == len(self.flash)

    def receive(self, received):
        if received.startswith(_SYNC):  # esptool has pulsed the reset line
            self._power_off()
        knocked = not self.unfinished and received[0] in b"\x02\x03"
        if knocked and not self._process and self._image[4:] in self.flash:
            self._boot()
        if self._process:
            self._line.sendall(received)
        elif not knocked:
            super().receive(received)

    def idle(self):
        if (
            self._process
            and self._line in select.select([self._line, self.master], [], [], 0.05)[0]
        ):
            printed = self._line.recv(4096)
            if select.select([], [self.master], [], 0)[1]:  # or nobody is listening
                os.write(self.master, printed)
        elif not self._process:
            super().idle()

    def _erase(self, address, size):
        super()._erase(address, size)
        if size == len(self.flash):
            self.erasures += 1
            self._files.unlink(missing_ok=True)

    def _boot(self):
        self._line, far = socket.socketpair()
        with far:
            words = [self._emulator, "--flash", self._files]
            self._process = subprocess.Popen(words, stdin=far, stdout=far)

    def _power_off(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._line.close()
            self._process = None

    def __exit__(self, *_):
        super().__exit__()
        self._power_off()
