"""Stand-ins for the FNIRSI and KM003C meters, as transports with a clock of their own."""

import struct
from collections import deque

import numpy as np

from sealmote.lab.power.integration import Bin, Gap, Integrator
from sealmote.lab.power.meter import MeterError
from sealmote.lab.power.samples import Samples

from .meter_frames import FNIRSI_5V_200MA, FNIRSI_COMMANDS, FNIRSI_GREETING

EPOCH_US = 1_700_000_000_000_000


class StandIn:
    """`spoil(n, frame)` gives the nth frame's pieces, each as (lateness in µs, bytes)."""

    def __init__(self, spoil=None, life_s=3, began_us=EPOCH_US):
        self.now = began_us
        self.gone_at = began_us + round(life_s * 1e6)
        self.spoil = spoil or (lambda n, frame: [(0, frame)])
        self.written = []
        self.coming = deque()
        self.made = []  # when each frame was
        self.closed = False

    def now_us(self):
        return self.now

    def write(self, data):
        self._check()
        self.written.append(data)

    def read(self, timeout_s):
        self._check()
        until = self.now + round(timeout_s * 1e6)
        self._run(until)
        self.now = max(self.now, min(until, self.coming[0][0] if self.coming else until))
        data = b""
        while self.coming and self.coming[0][0] <= self.now:
            data += self.coming.popleft()[1]
        return data

    def close(self):
        self.closed = True

    def _check(self):
        if self.now >= self.gone_at:
            raise MeterError("unplugged")

    def _run(self, until):
        pass

    def _send(self, at, frame):
        self.coming.extend((at + late, part) for late, part in self.spoil(len(self.made), frame))
        self.made.append(at)


class Fnirsi(StandIn):
    """5 V and 0.2 A, until a second after the last command."""

    period_us = 40_000
    streams_until = next_at = 0

    def write(self, data):
        super().write(data)
        assert data in FNIRSI_COMMANDS.values()
        if data == FNIRSI_COMMANDS["hello"]:
            self.coming.append((self.now, FNIRSI_GREETING))
            return
        if self.now >= self.streams_until:
            self.next_at = self.now + self.period_us
        self.streams_until = self.now + 1_000_000

    def _run(self, until):
        while self.streams_until and self.next_at <= min(until, self.streams_until):
            self._send(self.next_at, FNIRSI_5V_200MA)
            self.next_at += self.period_us


class Km003c(StandIn):
    """5 V and -0.2 A."""

    def write(self, data):
        super().write(data)
        head = bytes([0x41, data[1]]) + bytes.fromhex("82020100000b")
        self._send(self.now + 600, head + struct.pack("<ii36x", 5_000_000, -200_000))


def read_out(meter):
    """All that a meter gives, and the error that ends it."""
    parts = []
    try:
        while True:
            parts += meter.read()
    except MeterError as error:
        return parts, str(error)


def joined(parts):
    samples = [each for each in parts if isinstance(each, Samples)]
    return Samples._make(map(np.concatenate, zip(*samples, strict=True)))


def integrated(parts, longest_step_us=10**9):
    """Bins and gaps. By default only a Break makes a gap."""
    integrator, done = Integrator(longest_step_us), []
    for part in parts:
        done += integrator.add(part)
    done += integrator.flush()
    assert integrator.dropped == 0
    return [[each for each in done if isinstance(each, kind)] for kind in (Bin, Gap)]
