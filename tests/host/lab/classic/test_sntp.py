"""The clock's arithmetic, on simulated time."""

import os
import socket
import struct
import subprocess
from datetime import datetime, timedelta

import pytest

from sealnode.classic.clock import Clock
from support import ESP8266

START = datetime.fromisoformat("2031-05-06 07:08:09.123456")
SINCE_1900_US = (START - datetime.fromisoformat("1900-01-01")) // timedelta(microseconds=1)
HOLD_US = 20_000


class Board:
    """Its ticks wrap 0.1 s after it starts. While it waits for a socket, the server answers."""

    runtime = "hardware"
    random = staticmethod(os.urandom)

    def __init__(self, server, paths_us):
        self.us, self._server, self._paths_us = 0, server, iter(paths_us)

    def service(self):
        pass

    def now_ms(self):
        return self.us // 1000

    def ticks_us(self):
        return (self.us - 100_000) % 2**30

    def ready(self, *_):
        request, client = self._server.recvfrom(64)
        up, down = next(self._paths_us)
        times = self._after(up) + self._after(HOLD_US)
        self._server.sendto(b"\x24\x02" + bytes(22) + request[40:48] + times, client)
        self.us += down
        return True

    def _after(self, us):
        self.us += us
        return struct.pack(">Q", ((SINCE_1900_US + self.us) << 32) // 10**6)


@pytest.fixture
def server():
    with socket.socket(type=socket.SOCK_DGRAM) as sock:
        sock.bind(("127.0.0.1", 0))
        sock.settimeout(10)
        yield sock


def test_the_quickest_answer_sets_the_clock_to_the_millisecond_until_it_expires(server):
    board = Board(server, [(2_000, 30_000), (4_300, 3_700), (25_000, 1_000)])
    host, port = server.getsockname()
    clock = Clock({"ntp_host": host, "ntp_port": port, "utc_offset_minutes": 0}, board)
    assert clock.stamp().startswith("1970")
    clock.refresh()
    for board.us in (150_007, 590_000_999):
        error_us = (datetime.fromisoformat(clock.stamp()) - START) // timedelta(microseconds=1)
        assert error_us - board.us == pytest.approx(300, abs=2)  # half of the paths' difference
    board.us = 601_000_000
    assert clock.stamp().startswith("1970")


def test_an_esp8266_looks_up_the_server_without_a_warning(server):
    host, port = server.getsockname()
    given = {"ntp_host": host, "ntp_port": port, "utc_offset_minutes": 0}
    script = (
        "from sealnode import start; from sealnode.classic.clock import Clock\n"
        f"Clock({given}, start.find_board({{}})).refresh()"
    )
    printed = subprocess.check_output([ESP8266, "-c", script], text=True)
    assert printed.splitlines() == [f"clock: {host}: no answer"]
