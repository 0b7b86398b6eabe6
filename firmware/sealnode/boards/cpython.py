"""A node under CPython, as on a Raspberry Pi."""

import os
import platform
import select
import socket
import time
from typing import Any

import sealcrypto
from sealnode.boards.base import BaseBoard
from sealnode.boards.linux_i2c import LinuxI2c

if False:
    from sealnode.boards import Bus
    from sealnode.settings_types import Settings


class CPythonBoard(BaseBoard):
    runtime = "host"

    def __init__(self, settings: "Settings") -> None:
        self._settings = settings
        sealcrypto.selftest()  # which also keeps OpenSSL's start-up out of the first timings
        self._began_ns = time.monotonic_ns()
        self._i2c: LinuxI2c | None = None

    def now_ms(self) -> int:
        return (time.monotonic_ns() - self._began_ns) // 1_000_000

    def ticks_us(self) -> int:
        return time.perf_counter_ns() // 1000 & 0x3FFFFFFF

    def sleep_ms(self, ms: int) -> None:
        time.sleep(ms / 1000)

    def random(self, length: int) -> bytes:
        return os.urandom(length)

    def load(self, name: str) -> bytes:
        with open(name, "rb") as file:
            return file.read()

    def save(self, name: str, content: bytes) -> None:
        with open(name + ".new", "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(name + ".new", name)
        if os.name == "posix":  # the rename must be on the disk too
            folder = os.open(".", os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def dial(self, host: str, port: int) -> socket.socket:
        sock = socket.socket()
        try:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.setblocking(False)
            sock.connect((host, port))
        except BlockingIOError:
            pass
        except OSError:
            sock.close()
            raise
        return sock

    def ready(self, sock: socket.socket, writing: bool, ms: int) -> bool:
        readers, writers = ([], [sock]) if writing else ([sock], [])
        return any(select.select(readers, writers, [sock], ms / 1000))

    def bus(self) -> "Bus | None":
        kind = self._settings.get("bus")
        if kind in (None, "simulated"):
            return None
        if kind != "i2c":
            raise OSError(f'only an ESP board reads bus = "{kind}"; use "i2c"')
        self._i2c = self._i2c or LinuxI2c(self._settings["i2c_device"])
        self._i2c.find_sensor(self._settings.get("i2c_address"))
        return self._i2c

    def about(self) -> dict[str, Any]:
        return {"machine": platform.machine(), "python": "cpython " + platform.python_version()}

    def free_heap(self) -> int | None:
        return None
