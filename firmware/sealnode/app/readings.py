"""Taking and keeping readings that have an app's values beside the BME280's."""

import sys

from sealcrypto import sha256
from sealnode import const
from sealnode.protocol.backlog import Backlog
from sealnode.protocol.values import ROWS
from sealnode.sampler import Sampler

if False:
    from sealnode.app import App
    from sealnode.protocol.backlog import Values

_SLOT_BYTES = const(13)  # of a reading without its row, in the backlog
_READING_BYTES = const(11)  # and as it travels or sleeps
_USUAL_BACKLOG = const(256)
_LEAST_BACKLOG = const(16)
_VALUE_BYTES = const(272)  # of heap, for a declaration with a short function
_SLEEP_BYTES = const(433)  # what a sleeper's own state and ours leave of the RTC's 492
_NOTHING = None, None, None


class AppBacklog(Backlog):
    """`row` goes with the next reading that is added."""

    sends_rows = True

    def __init__(self, app: "App") -> None:
        capacity, width = app._settings["backlog"], len(app._row)
        if app._settings["deep_sleep"]:
            capacity = min(capacity, (_SLEEP_BYTES - width) // (_READING_BYTES + width))
        elif sys.platform == "esp8266":  # the values share the heap that `backlog` would take
            room = max(capacity, _USUAL_BACKLOG) * _SLOT_BYTES - _VALUE_BYTES * len(app._declared)
            capacity = min(capacity, max(room // (_SLOT_BYTES + width), _LEAST_BACKLOG))
        self._rows = bytearray(capacity * width)
        super().__init__(capacity)
        self._app, self.width = app, width
        self.row = bytes(app._row)
        self.digest = sha256(app._declarations())[:8]

    def add(self, now_ms: int, values: "Values") -> None:
        super().add(now_ms, values)
        at = (self.first + self.held - 1) % self.capacity * self.width
        self._rows[at : at + self.width] = self.row

    def write(self, out: memoryview, at: int, count: int, now_ms: int) -> int:
        """The record of their rows follows the readings."""
        at = super().write(out, at, count, now_ms)
        if not (self.sends_rows and self.width):
            return at
        record = bytes((ROWS, count * self.width)) + self._oldest_rows(count)
        out[at : at + len(record)] = record
        return at + len(record)

    def saved(self, now_ms: int) -> bytes:
        head = self.digest + bytes((self.held,)) + self._app._row
        return head + self._oldest_rows(self.held) + super().saved(now_ms)

    def restore(self, first: int, dropped: int, written: bytes, now_ms: int) -> None:
        held, width = written[8], self.width
        if written[:8] != self.digest:  # the app declared other values then, so these have no names
            kept = 0 if "no_bme280" in self._app._settings else held
            readings = written[len(written) - kept * _READING_BYTES :]
            super().restore(first + held - kept, dropped + held - kept, readings, now_ms)
            return
        self._app._row[:] = written[9 : 9 + width]
        rows_at = 9 + width
        super().restore(first, dropped, written[rows_at + held * width :], now_ms)
        for seq in range(first, first + held):
            at = seq % self.capacity * width
            self._rows[at : at + width] = written[rows_at : rows_at + width]
            rows_at += width

    def _oldest_rows(self, count: int) -> bytes:
        rows = b""
        for seq in range(self.first, self.first + count):
            at = seq % self.capacity * self.width
            rows += self._rows[at : at + self.width]
        return rows


class AppSampler(Sampler):
    """Only readings that are on the schedule count towards a run's limit."""

    backlog: AppBacklog

    def __init__(self, app: "App", backlog: AppBacklog) -> None:
        super().__init__(app._settings, app._board, backlog)
        self._app = app
        if "no_bme280" in app._settings:
            self.sensor = "none"

    def poll(self, now_ms: int) -> int:
        app = self._app
        if not app._sampler:  # only now has a sleeper restored its states
            app._set_controls()
            app._look_at_contacts()
            app._sampler = self
        elif not self.finished and app._look_at_contacts():
            app._take()
        while app._unfiled:
            self._file(now_ms, app._unfiled.pop(0))
        return min(super().poll(now_ms), app._longest_wait_ms)

    def _take(self, now_ms: int) -> None:
        if self._file(now_ms, self._app._read_row()):
            self._count_one()

    def _file(self, now_ms: int, row: bytes) -> bool:
        was_finished = self.finished
        values = None if self.sensor == "none" else self._measure()
        if self.finished != was_finished:  # a replay has ended
            return False
        self.backlog.row = row
        self._keep(now_ms, values or _NOTHING)
        return True

    def identify(self) -> None:
        if self.sensor != "none":
            super().identify()
