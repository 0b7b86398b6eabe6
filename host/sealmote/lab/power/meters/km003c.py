"""ChargerLAB POWER-Z KM003C, polled. It sends nothing unasked, so it is idle between polls.

A reply has no checksum beyond USB's own, so its type, id, length and range are checked.
"""

import struct
from collections.abc import Iterator

from ..meter import MeterError, Model, UsbLink
from ..samples import Break, Samples
from .driver import Driver

_PERIOD_US = 10_000
_STEP_A = 4e-6  # as in one capture
_LINK = UsbLink((0x5FC9, 0x0063), hid=False)
MODELS = (Model("km003c", "ChargerLAB KM003C", _PERIOD_US / 1e6, _STEP_A, _LINK),)
_REPLY_WAIT_US = 250_000
_BATCH_US = 100_000
_MOST_MISSES = 8  # in a row: two seconds
REPLY_BYTES = 52
_REPLY = struct.Struct("<BB2x4sii36x")  # type, id, attribute, µV, µA
_PUT_DATA = 0x41
_ADC_ALONE = bytes.fromhex("0100000b")  # attribute 1, nothing after it, 44 bytes
_MOST_VOLTS, _MOST_AMPS = 100, 20  # well past anything USB carries: 48 V and 5 A


def request(number: int) -> bytes:
    return bytes([0x0C, number, 0x02, 0x00])


def decode(reply: bytes, number: int) -> tuple[float, float] | None:
    """Volts and signed amperes, or None unless this answers request `number`."""
    if len(reply) != REPLY_BYTES:
        return None
    kind, answered, attribute, microvolts, microamps = _REPLY.unpack(reply)
    if (kind, answered, attribute) != (_PUT_DATA, number, _ADC_ALONE):
        return None
    volts, amps = microvolts / 1e6, microamps / 1e6
    return (volts, amps) if abs(volts) <= _MOST_VOLTS and abs(amps) <= _MOST_AMPS else None


class Km003c(Driver):
    def _start(self) -> None:
        self._asked_us = self._now_us() - _PERIOD_US
        self._number = self._misses = 0

    def _read(self) -> Iterator[Samples | Break]:
        rows, began = [], self._now_us()
        try:
            while row := self._poll():
                rows.append(row)
                if not 0 <= self._now_us() - began < _BATCH_US:
                    return
        finally:
            if rows:
                yield Samples.of(rows)
        yield Break("a reply was lost or spoilt")

    def _poll(self) -> tuple[int, float, float] | None:
        while left_s := self._left_s(_PERIOD_US):
            self._transport.read(left_s)  # waits, and discards any late reply
        self._number = (self._number + 1) % 256
        self._transport.write(request(self._number))
        self._asked_us = self._now_us()
        latest = b""
        while True:
            data = self._transport.read(self._left_s(_REPLY_WAIT_US))
            latest = (latest + data)[-REPLY_BYTES:]
            if reading := decode(latest, self._number):
                self._misses = 0
                return self._asked_us, *reading
            if not self._left_s(_REPLY_WAIT_US):
                break
        self._misses += 1
        if self._misses >= _MOST_MISSES:
            raise MeterError(f"the {self.model.title} sends no readings: replug it")
        return None

    def _left_s(self, wait_us: int) -> float:
        """Of a wait that began with the last request. A clock that is set back ends it."""
        passed = self._now_us() - self._asked_us
        return (wait_us - passed) / 1e6 if 0 <= passed < wait_us else 0.0


start = Km003c
