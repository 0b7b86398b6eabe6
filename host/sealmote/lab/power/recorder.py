"""Reads a meter on a thread of its own, and reopens it after any fault."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...support.clocks import wall_clock_us
from ...support.errors import UserError
from . import store
from .integration import Bin, Gap, Integrator
from .meter import Meter, MeterError, Opener
from .samples import Samples
from .spool import Spool

CLOCK_STEPPED = "this computer's clock was set, or it slept"
_LEAST_CLOCK_STEP_US = 50_000
# After a longer step back a new recording begins. A shorter one leaves out the repeated time.
_MOST_REPEATED_US = 5_000_000
_LEAST_GAP_S = 1.0
_PERIODS_IN_A_GAP = 4
_GAPS_IN_A_STALL = 5  # for a driver that does not notice one itself
_REOPEN_EVERY_S = 1.0
_log = logging.getLogger(__name__)


class Status(NamedTuple):
    """Volts, amps and watts are the latest read's means, and None while the meter is away."""

    volts: float | None
    amps: float | None
    watts: float | None
    wh: float  # by magnitude, as is ah
    ah: float
    gaps: int
    fault: str | None  # what is wrong now, with the meter or the store
    measured_s: float  # without the gaps
    unstored_s: float  # the part of that which is not in the store


class Recorder:
    def __init__(self, meter: Meter, opener: Opener, spool: Spool) -> None:
        self.model = meter.model
        self._opener = opener
        self._spool = spool
        self._gap_s = max(_LEAST_GAP_S, _PERIODS_IN_A_GAP * self.model.period_s)
        self._integrator = Integrator(round(self._gap_s * 1e6))
        self._clock = _Clock()
        self._lock = threading.Lock()  # over the integrator and the figures
        self._latest: tuple[float, float, float] | None = None
        self._joules = self._coulombs = 0.0
        self._measured_us = self._gaps = 0
        self._fault: str | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=[meter], name="meter", daemon=True)
        self._thread.start()

    @property
    def recordings(self) -> list[int]:
        """Their ids in the store: none before the first commit, and as a rule one."""
        return list(self._spool.ids)

    def status(self) -> Status:
        with self._lock:
            volts, amps, watts = self._latest or (None, None, None)
            return Status(
                volts,
                amps,
                watts,
                wh=abs(self._joules) / 3600,
                ah=abs(self._coulombs) / 3600,
                gaps=self._gaps + self._integrator.in_gap,
                fault=self._spool.fault or self._fault,
                measured_s=self._measured_us / 1e6,
                unstored_s=(self._measured_us - self._spool.stored_us) / 1e6,
            )

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()
        with self._lock:
            self._keep(self._integrator.finish(wall_clock_us()))

    def _run(self, meter: Meter | None) -> None:
        while True:
            try:
                with closing(meter or self._opener()) as opened:
                    self._follow(opened)
            except MeterError as error:
                self._lose(str(error))
            except Exception as error:  # a driver's bug must not end a campaign
                self._lose(f"the meter's driver failed with {error!r}; please report it")
            meter = None
            if self._stopping.wait(_REOPEN_EVERY_S):
                return

    def _follow(self, meter: Meter) -> None:
        """Returns on stopping, or when the meter must be opened again to take the new time."""
        stall_s = _GAPS_IN_A_STALL * self._gap_s
        heard = time.monotonic()
        while not self._stopping.is_set():
            parts = meter.read()
            if step_us := self._clock.step_us():
                self._lose(CLOCK_STEPPED)
                if step_us < -_MOST_REPEATED_US:
                    self._begin_another()
                return
            with self._lock:
                for part in parts:
                    self._keep(self._integrator.add(part))
                    if isinstance(part, Samples) and len(part.at):
                        volts, amps = part.volts, part.amps
                        watts = float(np.mean(volts * amps))
                        self._latest = (float(volts.mean()), float(amps.mean()), watts)
                        heard = time.monotonic()
            if self._fault and self._latest:
                _log.info("%s: recording again", self.model.title)
                self._fault = None
            if time.monotonic() - heard > stall_s:
                raise MeterError(f"the meter gave no sample for {stall_s:g} s; check its cable")

    def _lose(self, cause: str) -> None:
        if not self._fault:
            _log.warning("%s: %s", self.model.title, cause)
        with self._lock:
            self._integrator.cut(cause)
            self._keep(self._integrator.flush())
            self._latest, self._fault = None, cause

    def _begin_another(self) -> None:
        with self._lock:
            self._keep(self._integrator.finish(0))
            self._integrator = Integrator(round(self._gap_s * 1e6))
            self._spool.begin_another()

    def _keep(self, parts: list[Bin | Gap]) -> None:
        for part in parts:
            if isinstance(part, Gap):
                self._gaps += 1
            else:
                self._joules += part.joules
                self._coulombs += part.coulombs
                self._measured_us += part.ended_at - part.started_at
        self._spool.put(parts)


class _Clock:
    """Watches the time of day against the monotonic clock."""

    def __init__(self) -> None:
        self._least, self._most = self._offset_us()

    def step_us(self) -> int:
        """Since the last call, or 0."""
        least, most = self._offset_us()
        step = max(least - self._most, 0) + min(most - self._least, 0)
        self._least, self._most = least, most
        return step if abs(step) >= _LEAST_CLOCK_STEP_US else 0

    @staticmethod
    def _offset_us() -> tuple[int, int]:
        """As bounds, since the thread can be held up between the readings."""
        before, now, after = time.monotonic_ns(), time.time_ns(), time.monotonic_ns()
        return (now - after) // 1000, (now - before) // 1000


@contextmanager
def recording(
    path: Path, node: str | None, opener: Opener, source: store.Source = "meter"
) -> Iterator[Recorder]:
    """Raises UserError if it cannot begin. Later faults show only in the status and the log."""
    with ExitStack() as exits:
        exits.enter_context(store.sole_recorder(path, node))
        with store.reading(path):  # refuses a damaged store, and does not wait for an import
            pass
        try:
            meter = opener()
        except MeterError as error:
            raise UserError(str(error)) from None
        about = store.Recording(node, source, meter.model.title, meter.model.current_step_a)
        spool = exits.enter_context(closing(Spool(path, about)))
        yield exits.enter_context(closing(Recorder(meter, opener, spool)))
