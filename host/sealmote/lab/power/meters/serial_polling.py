"""Drives a meter that gives one reply of a fixed size to each request, and has no clock."""

import time
from collections.abc import Callable
from typing import NamedTuple

from ..meter import MeterError, Model, Transport
from ..samples import Break, Samples

REPLY_TIMEOUT_S = 0.7  # 130 bytes take 0.14 s at 9600 baud, and Bluetooth adds its own delay
_MOST_FAILURES = 4  # in a row


class Reading(NamedTuple):
    volts: float
    amps: float


class BadReply(Exception):
    """The text completes "the meter sent ..."."""


class PolledMeter:
    """Such a meter is idle whenever it is not asked. Samples bear the time of their request."""

    def __init__(
        self,
        transport: Transport,
        model: Model,
        request: bytes,
        reply_size: int,
        decode: Callable[[bytes], Reading],
    ) -> None:
        self.model = model
        self._transport = transport
        self._request = request
        self._reply_size = reply_size
        self._decode = decode
        self._due = time.monotonic()
        self._failures = 0
        try:
            while isinstance(self._poll(), Break):
                pass
        except BaseException:
            self.close()
            raise

    def read(self) -> list[Samples | Break]:
        return [self._poll()]

    def close(self) -> None:
        self._transport.close()

    def _poll(self) -> Samples | Break:
        self._discard_until_due()
        self._due = time.monotonic() + self.model.period_s
        at = time.time_ns() // 1000
        self._transport.write(self._request)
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
        while len(reply) < self._reply_size and (left_s := deadline - time.monotonic()) > 0:
            reply += self._transport.read(left_s)
        if not reply:
            raise BadReply("no reply")
        return reply
