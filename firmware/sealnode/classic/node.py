"""The classic node's loop: swap keys through the server, then encrypt and send each reading."""

import gc
import struct
import sys
from binascii import hexlify

from sealnode import const
from sealnode.classic import wire
from sealnode.classic.client import Client
from sealnode.classic.clock import Clock
from sealnode.node import make_link
from sealnode.protocol.backlog import Backlog
from sealnode.protocol.records import NO_TEMPERATURE, READING_BYTES, VALUES
from sealnode.sampler import Sampler

if False:
    from sealnode.boards import Board
    from sealnode.settings_types import Settings

_TICKS = const(0x3FFFFFFF)
_HELD = const(4)  # a message cannot say how old its reading is, so few may wait
_TESTBED_PAYLOAD_BYTES = const(128)
_SLICE_MS = const(500)
_POLL_MS = const(100)
_OFFER_AGAIN_MS = const(5_000)
_FIRST_BACKOFF_MS = const(250)
_LONGEST_BACKOFF_MS = const(4_000)


def _decimal(value: int, missing: int, places: int, step: int = 1) -> str:
    """Without floats, of which an ESP8266's are too short for a pressure."""
    if value == missing:
        return "null"
    digits = ("%%0%dd" % (places + 1)) % abs(value * step)
    return "%s%s.%s" % ("-" if value < 0 else "", digits[:-places], digits[-places:])


def plaintext(reading: "bytes | memoryview", length: int) -> bytes:
    """`reading` is as the backlog writes it. Text longer than `length` is not cut."""
    centi_celsius, humidity_steps, pressure_high, pressure_low = struct.unpack_from(
        VALUES, reading, 4
    )
    text = '{"temperature":%s,"humidity":%s,"pressure":%s}' % (
        _decimal(centi_celsius, NO_TEMPERATURE, 2),
        _decimal(humidity_steps, 0xFFFF, 3, 2),
        _decimal(pressure_high << 16 | pressure_low, 0xFFFFFF, 3),
    )
    return text.encode() + bytes(max(0, length - len(text)))


class ClassicNode:
    """`failed` is set when a reading has waited for `patience_ms`, or at the end for `drain_ms`."""

    def __init__(self, settings: "Settings", board: "Board") -> None:
        self._settings = settings
        self._board = board
        self._backlog = Backlog(_HELD)
        self.sampler = Sampler(settings, board, self._backlog)
        self._clock = Clock(settings, board)
        self._client = Client(settings, board, self._tick)
        self._id, self._observer = wire.ids(settings["name"])
        self._link = None
        if settings["transport"] == "mqtt":
            settings = settings.copy()
            settings["topic"] = wire.topic(settings["prefix"], settings["name"])
            self._link = make_link(settings, board, self._tick)
        self._pair: tuple[bytes, bytes] | None = None
        self._offered_at: int | None = None
        self._secret = b""
        self._key_us = self._retry_at = 0
        self._backoff_ms = _FIRST_BACKOFF_MS
        self._fault = ""
        self.rejected = 0
        self.failed = False

    def run(self) -> None:
        board, backlog = self._board, self._backlog
        patience_ms = self._settings.get("patience_ms")
        caught_up_ms = board.now_ms()
        give_up_at = None
        try:
            while backlog.held or not self.sampler.finished:
                sent = self._step()
                now_ms = board.now_ms()
                if sent or not backlog.held:
                    caught_up_ms = now_ms
                if patience_ms and now_ms - caught_up_ms > patience_ms:
                    self.failed = True
                    return
                if self.sampler.finished:
                    give_up_at = give_up_at or now_ms + self._settings["drain_ms"]
                    if now_ms >= give_up_at:
                        self.failed = bool(backlog.held)
                        return
        finally:
            if self._link:
                self._link.close()

    def summary(self) -> "dict[str, int]":
        backlog = self._backlog
        return {
            "boot": 0,  # the observer numbers a classic node's boots
            "taken": backlog.first + backlog.held,
            "dropped": backlog.dropped,
            "held": backlog.held,
            "rejected": self.rejected,
        }

    def _step(self) -> bool:
        """Returns whether a reading was sent."""
        board, link = self._board, self._link
        self._clock.refresh()
        wait_ms = min(self._tick(), _SLICE_MS)
        try:
            if self._backlog.held:
                wait_ms = min(wait_ms, self._retry_at - board.now_ms())
                if board.now_ms() >= self._retry_at:
                    if link:
                        link.open()
                    if self._secret or self._agree():
                        self._send()
                        return True
                    self._retry_at = board.now_ms() + _POLL_MS
                    return False
            elif self.sampler.finished:
                return False
            if link:
                link.receive(max(wait_ms, 0))  # which keeps the connection alive
            else:
                board.sleep_ms(max(wait_ms, 0))
        except OSError as error:
            self._back_off(str(error))
        return False

    def _tick(self) -> int:
        self._board.service()
        return self.sampler.poll(self._board.now_ms())

    def _start_timing(self) -> int:
        """A collection takes several times as long as a cipher, so none may fall due meanwhile."""
        if sys.implementation.name != "cpython":
            gc.collect()
        return self._board.ticks_us()

    def _agree(self) -> bool:
        board, client, curve = self._board, self._client, self._settings["curve"]
        if not self._pair:
            began = self._start_timing()
            self._pair = wire.keypair(curve)
            self._key_us = board.ticks_us() - began & _TICKS
            self._offered_at = None
        # Our gateway keeps one copy, and may have lost it in a restart. The testbed's server would
        # keep both, and its observer would take the second for the next exchange.
        if self._offered_at is None or (
            client.is_sealmote and board.now_ms() - self._offered_at > _OFFER_AGAIN_MS
        ):
            client.post("/putkey/" + self._id, b'{"pubkey":"' + hexlify(self._pair[1]) + b'"}')
            self._offered_at = board.now_ms()
        peer = client.take_key(self._observer)
        if peer is None:
            return False
        began = self._start_timing()
        try:
            self._secret = wire.agree(curve, self._pair[0], peer)
        except ValueError:  # junk, or left by a cell with the other curve
            self.rejected += 1
            return False
        self._key_us += board.ticks_us() - began & _TICKS
        self._pair = None
        return True

    def _send(self) -> None:
        settings, board, backlog = self._settings, self._board, self._backlog
        seq, reading = backlog.first, memoryview(bytearray(READING_BYTES))
        backlog.write(reading, 0, 1, board.now_ms())
        data = plaintext(reading, settings.get("payload_bytes") or _TESTBED_PAYLOAD_BYTES)
        (encrypt, key), iv = wire.stream(settings["cipher"], self._secret), board.random(16)
        began = self._start_timing()
        data = encrypt(key, iv, data)
        cipher_us = board.ticks_us() - began & _TICKS
        rest = '","iv":"%s","key_delay":%d,"cipher_delay":%d,"time":"%s"}' % (
            hexlify(iv).decode(),
            self._key_us,
            cipher_us,
            self._clock.stamp(),
        )
        data = b"".join((b'{"cipher":"', hexlify(data), rest.encode()))
        if self._link:
            self._link.send(data)
        else:
            self._client.post("/putdata/" + self._observer, data)
        backlog.release(seq, 1)
        if settings["agreement"] == "ephemeral":
            self._secret = b""
        self._backoff_ms = _FIRST_BACKOFF_MS
        if self._fault:
            self._fault = ""
            print("link: working again")

    def _back_off(self, fault: str) -> None:
        if self._link:
            self._link.close()
        if fault != self._fault:
            self._fault = fault
            broker = " or " + self._link.server if self._link else ""
            print("link: %s%s: %s" % (self._client.server, broker, fault))
        self._retry_at = self._board.now_ms() + self._backoff_ms
        self._backoff_ms = min(2 * self._backoff_ms, _LONGEST_BACKOFF_MS)
