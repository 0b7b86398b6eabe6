"""Drives a meter that gives one reply of a fixed size to each request, and has no clock."""

import time
from typing import NamedTuple

from ....support.clocks import wall_clock_us
from ..meter import MeterError
from ..samples import Break, Samples
from .driver import Driver

REPLY_TIMEOUT_S = 0.7  # 130 bytes take 0.14 s at 9600 baud, and Bluetooth adds its own delay
_MOST_FAILURES = 4  # in a row


class Reading(NamedTuple):
    volts: float
    amps: float


class BadReply(Exception):
    """The text completes "the meter sent ..."."""


class PolledMeter(Driver):
    """Such a meter is idle whenever it is not asked. Samples bear the time of their request."""

    request: bytes
    reply_bytes: int

    def _decode(self, reply: bytes) -> Reading:
        """Raises BadReply."""
        raise NotImplementedError

    def _start(self) -> None:
        self._due, self._failures = time.monotonic(), 0
        while isinstance(self._poll(), Break):
            pass

    def _read(self) -> list[Samples | Break]:
        return [self._poll()]

    def _poll(self) -> Samples | Break:
        self._discard_until_due()
        self._due = time.monotonic() + self.model.period_s
        at = wall_clock_us()
        self._transport.write(self.request)
        try:
            reading = self._decode(self._reply())
        except BadReply as error:
            cause = f"the {self.model.title} sent {error}"
            self._failures += 1
            if self._failures >= _MOST_FAILURES:
                raise MeterError(f"{cause}: check the port, and switch it off and on") from None
            # The rest of a bad reply may be on its way.
            self._due = time.monotonic() + self.model.period_s / 2
            return Break(cause)
        self._failures = 0
        return Samples.of([(at, *reading)])

    def _discard_until_due(self) -> None:
        """Bytes that come unasked are stale, and would put the next reply out of step."""
        self._transport.read(max(0, self._due - time.monotonic()))
        while (left_s := self._due - time.monotonic()) > 0:
            self._transport.read(left_s)

    def _reply(self) -> bytes:
        reply = b""
        deadline = time.monotonic() + REPLY_TIMEOUT_S
        while len(reply) < self.reply_bytes and (left_s := deadline - time.monotonic()) > 0:
            reply += self._transport.read(left_s)
        if not reply:
            raise BadReply("no reply")
        return reply
