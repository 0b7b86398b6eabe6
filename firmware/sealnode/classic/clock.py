"""The time of day, set by SNTP (RFC 4330) and carried forward on the board's ticks."""

import socket
import struct
import time

from sealnode import const

if False:
    from sealnode.boards import Board
    from sealnode.settings_types import Settings

_TICKS = const(0x3FFFFFFF)
_HALF_TICKS = const(0x20000000)
_PACKET_BYTES = const(48)
_SAMPLES = const(3)  # the one with the shortest round trip is kept
_REPLY_WAIT_MS = const(400)
_RETRY_MS = const(16_000)
_REFRESH_MS = const(64_000)  # a crystal that is 15 ppm off gains a millisecond in this time
_EXPIRY_MS = const(600_000)
_UNSET = "1970-01-01 00:00:00.000000"  # the testbed's observer needs some time to parse
_EPOCH_S = 946_684_800 if time.gmtime(0)[0] == 2000 else 0  # this port's, since 1970


def _since_1970_us(packet: bytes, at: int) -> int:
    """NTP's seconds wrap in 2036. This reading of them holds from 1970 to 2106."""
    seconds, fraction = struct.unpack_from(">II", packet, at)
    return int((seconds - 2_208_988_800 & 0xFFFFFFFF) * 1_000_000 + (fraction * 1_000_000 >> 32))


class Clock:
    """With no server named, a node under an operating system uses that system's clock."""

    def __init__(self, settings: "Settings", board: "Board") -> None:
        self._board = board
        self._server = settings["ntp_host"], settings["ntp_port"]
        self._offset_s: int = 60 * settings["utc_offset_minutes"]
        self._last_sync: tuple[int, int, int] | None = None  # the time, at these ticks and ms
        self._due_ms = 0

    def refresh(self) -> None:
        """Asks the server, if that is due. A fault leaves the clock as it was."""
        now_ms = self._board.now_ms()
        if not self._server[0] or now_ms < self._due_ms:
            return
        self._due_ms = now_ms + _RETRY_MS
        try:
            self._synchronise()
        except OSError as error:
            print("clock: %s: %s" % (self._server[0], error))
        if self._last_sync and self._last_sync[2] >= now_ms:
            self._due_ms = now_ms + _REFRESH_MS

    def stamp(self) -> str:
        """The local time, as a message carries it."""
        now_us = self._now_us()
        if now_us is None:
            return _UNSET
        seconds, us = divmod(now_us, 1_000_000)
        fields = time.gmtime(seconds + self._offset_s - _EPOCH_S)[:6]
        return "%04d-%02d-%02d %02d:%02d:%02d.%06d" % (fields + (us,))

    def _now_us(self) -> "int | None":
        board = self._board
        if not self._server[0] and board.runtime != "hardware":
            return time.time_ns() // 1000 + _EPOCH_S * 1_000_000
        if not self._last_sync:
            return None
        set_us, ticks, ms = self._last_sync
        rough_us = (board.now_ms() - ms) * 1000
        if rough_us > _EXPIRY_MS * 1000:
            return None
        # The milliseconds count the wraps, and the ticks give the rest.
        fine_us = (board.ticks_us() - ticks - rough_us + _HALF_TICKS & _TICKS) - _HALF_TICKS
        return set_us + rough_us + fine_us

    def _synchronise(self) -> None:
        host, port = self._server
        # The address is the same for either kind, and an ESP8266 warns of SOCK_DGRAM.
        address = socket.getaddrinfo(host, port, socket.AF_INET, socket.SOCK_STREAM)[0][-1]
        sock = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._board.timing_reply = True
        try:
            sock.setblocking(False)
            sock.connect(address)
            shortest_us = _TICKS
            for _ in range(_SAMPLES):
                round_us, found = self._ask(sock)
                if round_us < shortest_us:
                    shortest_us, self._last_sync = round_us, found
        finally:
            self._board.timing_reply = False
            sock.close()

    def _ask(self, sock: socket.socket) -> "tuple[int, tuple[int, int, int]]":
        board = self._board
        board.service()
        nonce = board.random(8)  # in place of our time: the server sends it back
        request = b"\x23" + bytes(39) + nonce  # version 4, from a client
        sent = board.ticks_us()
        sock.send(request)
        if not board.ready(sock, False, _REPLY_WAIT_MS):
            raise OSError("no answer")
        ticks, now_ms = board.ticks_us(), board.now_ms()
        reply = sock.recv(_PACKET_BYTES)
        if len(reply) < _PACKET_BYTES or reply[0] & 7 != 4 or reply[24:32] != nonce:
            raise OSError("the answer is not to our request")
        if reply[0] >> 6 == 3 or not 0 < reply[1] < 16:
            raise OSError("the server does not know the time, or refuses to tell it")
        left_us = _since_1970_us(reply, 40)
        round_us = (ticks - sent & _TICKS) - (left_us - _since_1970_us(reply, 32))
        return round_us, (left_us + round_us // 2, ticks, now_ms)
