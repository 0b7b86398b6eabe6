"""What only the ESP32's port has: the system's heap, and sockets that are waited for in ticks.

Importing this installs them, so it must come before the node's own modules.
"""

import errno
import sys

from standins import World, advance

TICK_MS = 10  # CONFIG_FREERTOS_HZ is 100


class Esp32:
    """ports/esp32/modesp32.c. A region is its size, free bytes, largest block and least free."""

    internal, psram = ((110_592, 30_000, 20_000, 0), (14_336, 4000, 4000, 0)), ()

    def idf_heap_info(capabilities):
        return list(Esp32.internal + (() if capabilities & 0x800 else Esp32.psram))


class Socket:
    """ports/esp32/modsocket.c, with `MSG_PEEK` since MicroPython 1.26."""

    MSG_PEEK = 2

    def __init__(self, arrives_in_ms, error=None):
        self.arrives_at, self.error, self.timeout_ms = World.now + arrives_in_ms, error, 0

    def settimeout(self, seconds):
        self.timeout_ms = int(1000 * seconds)

    def setblocking(self, blocking):
        self.timeout_ms = 1 << 29 if blocking else 0

    def recv(self, length, flags=0):
        """It blocks in lwIP for 100 ms at a time, once more than the timeout holds."""
        assert flags == Socket.MSG_PEEK, "the reply was taken from its reader"
        retries = self.timeout_ms // 100
        longest_ms = 100 * (retries + 1) if self.timeout_ms else 0
        advance(max(0, min(longest_ms, self.arrives_at - World.now)))
        if World.now < self.arrives_at:
            raise OSError(errno.ETIMEDOUT if retries else errno.EAGAIN)
        if self.error:
            raise OSError(self.error)
        return b"r"


class Select:
    """extmod/modselect.c, which runs the port's MICROPY_EVENT_POLL_HOOK between looks."""

    POLLIN, POLLOUT = 1, 4
    spun_ms = 0

    class poll:
        def register(self, sock, events):
            self.sock = sock

        def ipoll(self, ms):
            end = World.now + ms
            if not ms and World.now < self.sock.arrives_at:
                Select.spun_ms += 1  # this clock's smallest step
                advance(1)
            while World.now < min(end, self.sock.arrives_at):
                advance(TICK_MS - World.now % TICK_MS)
            return [self.sock] if World.now >= self.sock.arrives_at else []


sys.modules.update({"esp32": Esp32, "socket": Socket, "select": Select})
