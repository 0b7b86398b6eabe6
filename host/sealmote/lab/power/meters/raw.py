"""Saves the bytes that pass to and from a meter, and plays them back to a driver.

The file has one JSON object a line: `at` (microseconds since 1970) and one of `opened` (the
model), `sent` (hex), `got` (hex; empty after a timeout) and `fault` (the message).
"""

import json
import logging
import math
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from ....support.clocks import wall_clock_us
from ....support.errors import UserError
from ..meter import Meter, MeterError, Model, Transport
from ..samples import Break, Samples
from .driver import clock_of

Start = Callable[[Transport, Model], Meter]
_log = logging.getLogger(__name__)


class RawFile:
    """A new file, made when the meter is first opened. Each reopening adds to it."""

    def __init__(self, path: Path) -> None:
        if os.path.lexists(path):
            raise UserError(f"{path} exists: give --raw the name of a new file")
        self._path = path
        self._made = False

    def tap(self, transport: Transport, model: Model) -> Transport:
        try:
            file = self._path.open("a" if self._made else "x", encoding="ascii", buffering=1)
        except OSError as error:
            if not self._made:
                raise UserError(f"cannot make {self._path}: {error.strerror}") from error
            _log.warning("cannot add to %s: %s", self._path, error.strerror)
            return transport
        self._made = True
        return _Tap(transport, file, model)


class _Tap:
    def __init__(self, transport: Transport, file: TextIO, model: Model) -> None:
        self._transport = transport
        self._file = file
        self.now_us = clock_of(transport)
        self._save("opened", model.name)

    def write(self, data: bytes) -> None:
        self._save("sent", data.hex())
        with self._saving_faults():
            self._transport.write(data)

    def read(self, timeout_s: float) -> bytes:
        with self._saving_faults():
            data = self._transport.read(timeout_s)
        self._save("got", data.hex())
        return data

    def close(self) -> None:
        self._transport.close()
        with suppress(OSError):
            self._file.close()

    @contextmanager
    def _saving_faults(self) -> Iterator[None]:
        try:
            yield
        except MeterError as error:
            self._save("fault", str(error))
            raise

    def _save(self, kind: str, text: str) -> None:
        if self._file.closed:
            return
        try:
            self._file.write(json.dumps({"at": self.now_us(), kind: text}) + "\n")
        except OSError as error:  # the measurement matters more than its copy
            _log.warning("stopped saving to %s: %s", self._file.name, error.strerror)
            with suppress(OSError):
                self._file.close()


class _Event(NamedTuple):
    at: int
    kind: str
    text: str


class _Replay:
    """Gives what the meter gave, and holds an answer back until the driver has asked.

    A driver that reads this clock is served at once, and any other at the saved pace.
    """

    def __init__(self, opened_at: int, events: deque[_Event]) -> None:
        self._now = opened_at
        self._events = events
        self._paced = True
        self._behind_us = wall_clock_us() - opened_at

    def now_us(self) -> int:
        self._paced = False
        return self._now

    def write(self, data: bytes) -> None:
        while self._next().kind == "got" and not self._next().text:
            self._take()
        if self._next().kind != "got":
            self._behind_us = wall_clock_us() - self._take().at

    def read(self, timeout_s: float) -> bytes:
        event = self._next()
        due_s = math.inf if event.kind == "sent" else 0.0
        if self._paced:
            due_s = max(due_s, (event.at + self._behind_us - wall_clock_us()) / 1e6)
            time.sleep(min(due_s, timeout_s))
        if due_s <= timeout_s:
            return bytes.fromhex(self._take().text)
        self._now += max(1, round(timeout_s * 1e6))
        return b""

    def close(self) -> None:
        self._events.clear()

    def _next(self) -> _Event:
        if not self._events:
            raise MeterError("the saved bytes end")
        return self._events[0]

    def _take(self) -> _Event:
        event = self._events.popleft()
        self._now = event.at
        if event.kind == "fault":
            raise MeterError(event.text)
        return event


def replay(path: Path, model: Model, start: Start) -> Generator[Samples | Break, None, None]:
    """What the driver makes of a saved file. Each opening of the meter ends with a Break."""
    for opened, events in _openings(path):
        if opened.text != model.name:
            raise UserError(f"{path} holds the bytes of a {opened.text}, not of a {model.name}")
        try:
            with closing(start(_Replay(opened.at, events), model)) as meter:
                while True:
                    yield from meter.read()
        except MeterError as error:
            yield Break(str(error))


def _openings(path: Path) -> list[tuple[_Event, deque[_Event]]]:
    openings: list[tuple[_Event, deque[_Event]]] = []
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                event = _parsed(line)
                if event.kind == "opened":
                    openings.append((event, deque()))
                else:
                    openings[-1][1].append(event)
            except (ValueError, TypeError, KeyError, IndexError) as error:
                if openings and not line.endswith(b"\n"):  # cut short while it was being saved
                    break
                raise UserError(f"{path}, line {number}: not as --raw writes it") from error
    if not openings:
        raise UserError(f"{path} is empty")
    return openings


def _parsed(line: bytes) -> _Event:
    fields = dict(json.loads(line))
    at = fields.pop("at")
    ((kind, text),) = fields.items()
    if not (isinstance(at, int) and 0 <= at < 2**62 and isinstance(text, str)):
        raise ValueError(at, text)
    if kind in ("sent", "got"):
        bytes.fromhex(text)
    elif kind not in ("opened", "fault"):
        raise ValueError(kind)
    return _Event(at, kind, text)
