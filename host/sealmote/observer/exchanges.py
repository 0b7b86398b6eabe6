"""Joins the observer's timestamps of an exchange with the node's, which come a frame later."""

from collections import deque
from dataclasses import dataclass

from ..store.writer import Timings
from .clock import NodeClock

# Low bytes of the session and the counter; sent at, round trip and sealing, in the node's us
NodeTimes = tuple[int, int, int, int, int | None]


@dataclass(slots=True)
class Exchange:
    label: tuple[int, int]
    received_us: int
    message_id: int | None  # None for a frame without readings
    hold_us: int | None = None  # set when the ACK leaves


class Exchanges:
    """For one boot of one node."""

    def __init__(self, boot: int) -> None:
        self.boot = boot
        self._clock = NodeClock()
        self._open: deque[Exchange] = deque(maxlen=8)
        self._last_times: NodeTimes | None = None

    def begin(self, session: int, counter: int, received_us: int, message: int | None) -> Exchange:
        self._open.append(Exchange((session & 0xFF, counter & 0xFF), received_us, message))
        return self._open[-1]

    def finish(self, times: NodeTimes) -> tuple[int, Timings] | None:
        """The message that these times belong to, and its timings."""
        if times == self._last_times:  # a node repeats them until its next exchange ends
            return None
        self._last_times = times
        session, counter, sent_ticks, round_us, encrypt_us = times
        exchange = self._open[-1] if self._open else None  # as it nearly always is
        if exchange and exchange.label != (session, counter):
            exchange = next(
                (e for e in reversed(self._open) if e.label == (session, counter)), None
            )
        if not exchange or exchange.hold_us is None:
            return None
        delay = self._clock.transport(sent_ticks, exchange.received_us, exchange.hold_us, round_us)
        if exchange.message_id is None:
            return None
        transport_us, bound_us = delay or (None, None)
        timings = Timings(
            encrypt_us, sent_ticks, round_us, exchange.hold_us, transport_us, bound_us
        )
        return exchange.message_id, timings
