"""The emulated board on a pseudo-terminal, as if on a USB cable, and a meter on that cable."""

import os
import select
import socket
import subprocess
import threading
import time

import pytest

from sealmote.lab.power.meter import Model
from sealmote.lab.power.samples import Samples
from sealmote.support.clocks import wall_clock_us

from . import ESP8266
from .usb_port import UsbPort

NOISE = bytes(range(128, 256)) + b"\r\nets Jan  8 2013,rst cause:2, boot mode:(3,6)\r\n>"


class Plugged(UsbPort):
    """The board, behind a cable that is deaf and noisy while it boots."""

    def __init__(self, folder, boot_s=1, emulator=ESP8266):
        super().__init__()
        self._line, far = socket.socketpair()
        with far:
            words = [emulator, "--flash", folder / "flash.img"]
            self._process = subprocess.Popen(words, stdin=far, stdout=far)
        banner = b""
        while not banner.endswith(b">>> "):
            banner += self._line.recv(1) or pytest.fail("the emulated board did not start")
        self.received = b""
        self.lose_once = None
        self.garble = None
        self._boot_s, self._plugged = boot_s, True
        self._thread = threading.Thread(target=self._carry)
        self._thread.start()

    def replugged(self):
        os.set_blocking(self.master, False)

    def _carry(self):
        os.set_blocking(self.master, False)
        booted_at = None
        while self._plugged:
            ready = select.select([self.master, self._line], [], [], 0.05)[0]
            if self._line in ready:
                self._to_host(self._line.recv(4096))
            if self.master in ready:
                sent = self.take()
                self.received += sent
                booted_at = booted_at or time.monotonic() + self._boot_s
                if time.monotonic() < booted_at:
                    self._to_host(NOISE)
                elif self.lose_once and self.lose_once in sent:
                    self.lose_once = None
                else:
                    self._line.sendall(sent.replace(*self.garble) if self.garble else sent)

    def _to_host(self, sent):
        if select.select([], [self.master], [], 0)[1]:
            os.write(self.master, sent)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._plugged = False
        self._thread.join()
        self._process.kill()
        self._process.wait()
        self._line.close()
        self.close()


class Watching:
    """0.35 W, and 0.45 W while the last order on the board's cable is to be busy."""

    model = Model("known", "Known", 0.005, 1e-4)

    def __init__(self, board):
        self._board = board

    def read(self):
        time.sleep(0.005)
        at, sent = wall_clock_us(), self._board.received
        busy = sent.rfind(b"busy(") > sent.rfind(b"idle(")
        return [Samples.of([(at, 5.0, 0.09 if busy else 0.07)])]

    def close(self):
        pass
