"""What every MicroPython port has. By itself it serves the unix port and the emulated board."""

import errno
import gc
import os
import select
import socket
import sys
import time

from sealnode import const
from sealnode.boards.base import BaseBoard

if False:
    from typing import Any

    from sealnode.boards import Bus

_TICKS = const(0x3FFFFFFF)
# The unix port does not name these. The values are the same in Linux and lwIP.
_IPPROTO_TCP = const(6)
_TCP_NODELAY = const(1)
_DATA = const(4)  # esp32.HEAP_DATA
_INTERNAL = const(0x800)  # ESP-IDF's MALLOC_CAP_INTERNAL: Wi-Fi cannot live in PSRAM alone

try:
    from esp32 import idf_heap_info
except ImportError:
    idf_heap_info = None


class MicroPythonBoard(BaseBoard):
    def __init__(self, runtime: str) -> None:
        self.runtime = runtime
        self._ticks_ms = time.ticks_ms()
        self._now_ms = 0
        self._poll = select.poll()
        self._polled: socket.socket | None = None
        self._writing = False
        self.sleep_ms = time.sleep_ms
        self.random = os.urandom
        # A chip's ticks already wrap at 2^30, and calling them directly keeps timings tight.
        wraps = time.ticks_add(0, -1) == _TICKS
        self.ticks_us = time.ticks_us if wraps else lambda: time.ticks_us() & _TICKS

    def now_ms(self) -> int:
        ticks_ms = time.ticks_ms()
        now_ms: int = self._now_ms + (ticks_ms - self._ticks_ms & _TICKS)
        self._ticks_ms, self._now_ms = ticks_ms, now_ms
        return now_ms

    def load(self, name: str) -> bytes:
        with open(name, "rb") as file:
            return file.read()

    def save(self, name: str, content: bytes) -> None:
        with open(name + ".new", "wb") as file:
            file.write(content)
            file.flush()
        os.rename(name + ".new", name)

    def dial(self, host: str, port: int) -> socket.socket:
        address = socket.getaddrinfo(host, port, socket.AF_INET, socket.SOCK_STREAM)[0][-1]
        sock = socket.socket()
        try:
            sock.setsockopt(_IPPROTO_TCP, getattr(socket, "TCP_NODELAY", _TCP_NODELAY), 1)
            sock.setblocking(False)
            sock.connect(address)
        except OSError as error:
            if error.errno != errno.EINPROGRESS:
                sock.close()
                raise
        return sock

    def ready(self, sock: socket.socket, writing: bool, ms: int) -> bool:
        if sock is not self._polled:  # a closed socket cannot be unregistered on every port
            self._poll, self._polled, self._writing = select.poll(), sock, not writing
        if writing != self._writing:
            self._writing = writing
            self._poll.register(sock, select.POLLOUT if writing else select.POLLIN)
        for _ in self._poll.ipoll(ms):
            return True
        return False

    def bus(self) -> "Bus | None":
        return None

    def about(self) -> "dict[str, Any]":
        return {
            "machine": sys.platform,
            "python": "micropython %d.%d.%d" % sys.implementation.version[:3],
        }

    def free_heap(self) -> "int | None":
        gc.collect()
        free: int = gc.mem_free()
        if idf_heap_info:  # the port counts the system's largest block, which the heap could take
            free -= max([region[2] for region in idf_heap_info(_DATA)])
        return max(free, 0)

    def free_system(self) -> "int | None":
        if not idf_heap_info:
            return None
        return sum([region[1] for region in idf_heap_info(_DATA | _INTERNAL)])
