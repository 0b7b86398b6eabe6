"""A meter for nodes that have none: a model of an ESP8266, driven by the node's stored messages.

The currents are the typical ones in Espressif's ESP8266EX datasheet. When each flows is our own
assumption, and has not been compared with a board.
"""

import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...store import database, latest, radio_use
from ...support.clocks import wall_clock_us
from ...support.errors import UserError
from .meter import MeterError, Model
from .samples import Break, Samples

_PERIOD_US = 10_000
MODEL = Model("simulated", "simulated ESP8266", _PERIOD_US / 1e6, current_step_a=None)

_VOLTS = 5.0  # USB. A board's linear regulator draws the chip's current.
_DEEP_SLEEP_A, _MODEM_SLEEP_A, _RECEIVE_A, _TRANSMIT_A = 20e-6, 0.015, 0.056, 0.170
_EXCHANGE_US = 5_000  # of listening, for a frame and its reply
_WAKE_US = 2_000_000  # of listening, to start and to join Wi-Fi
_AIR_US_PER_BYTE = 8 / 11  # 802.11b at 11 Mbit/s, the mode of that transmit current
_READ_S = 0.2
_LONGEST_READ_US = 5_000_000  # any more means that the computer slept, or its clock was set


class _Pulse(NamedTuple):
    started_at: int
    ended_at: int
    amps: float


class SimulatedMeter:
    """Each sample is the mean of the period before it, so that no short pulse is missed."""

    model = MODEL

    def __init__(self, store_file: Path, node: str, power_saving: bool) -> None:
        self._store_file, self._node = store_file, node
        self._power_saving, self._resting = power_saving, radio_use.Resting()
        with database.reading(store_file) as db:
            self._message = latest.last_message(db)
        self._pulses: list[_Pulse] = []
        self._sampled_at = wall_clock_us()

    def read(self) -> list[Samples | Break]:
        time.sleep(_READ_S)
        now = wall_clock_us()
        if abs(now - self._sampled_at) > _LONGEST_READ_US:
            self._sampled_at, self._pulses = now, []
            return [Break("the clock jumped")]
        try:
            self._follow_messages()
        except UserError as error:
            raise MeterError(str(error)) from None
        at = np.arange(self._sampled_at + _PERIOD_US, now, _PERIOD_US, dtype=np.int64)
        if not len(at):
            return []
        idle_a = self._idle_a()
        amps = np.full(len(at), idle_a)
        for pulse in self._pulses:
            span = pulse.started_at, pulse.ended_at
            share = (np.clip(at, *span) - np.clip(at - _PERIOD_US, *span)) / _PERIOD_US
            amps += share * (pulse.amps - idle_a)
        self._sampled_at = int(at[-1])
        self._pulses = [pulse for pulse in self._pulses if pulse.ended_at > self._sampled_at]
        return [Samples(at, np.full(len(at), _VOLTS), amps)]

    def close(self) -> None:
        pass

    def _idle_a(self) -> float:
        _, planned, sleeps = self._resting
        saves_power = self._power_saving if planned is None else planned
        return _DEEP_SLEEP_A if sleeps else _MODEM_SLEEP_A if saves_power else _RECEIVE_A

    def _follow_messages(self) -> None:
        with database.reading(self._store_file) as db:
            if (resting := radio_use.resting(db, self._node)) != self._resting:
                self._resting, self._pulses = resting, []  # no trial pays for the one before
            for use in radio_use.since(db, self._node, self._message):
                self._message = use.message
                self._add(use.received_at, round(use.sent_bytes * _AIR_US_PER_BYTE), _TRANSMIT_A)
                listening_us = use.exchanges * _EXCHANGE_US + resting.sleeps * _WAKE_US
                self._add(use.received_at, use.processor_us + listening_us, _RECEIVE_A)

    def _add(self, at: int, length_us: int, amps: float) -> None:
        at = max(at, self._pulses[-1].ended_at if self._pulses else self._sampled_at)
        self._pulses.append(_Pulse(at, at + length_us, amps))
