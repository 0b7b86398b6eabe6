"""Turns a Shizuku meter's reports into samples and breaks, by their timestamps."""

from ..samples import Break, Samples
from .shizuku_frames import Report

_LONGEST_STEP = 1.75  # in periods: one lost frame makes 2
_WINDOW_US = 2_000_000
_SETTLING_US = 8_000_000  # a crystal that is 100 ppm off is followed 0.8 ms behind
_MOST_SLEW = 0.005  # twice the error that USB allows a device's clock
_MOST_ERROR_US = 1_000_000  # beyond this, one of the clocks was set or has paused


class MeterClock:
    """Maps a meter's clock onto this computer's. All times are microseconds.

    A sample can arrive late but never early, so the least lag in a window shows how far off the
    mapping is. That error is worked off by changing the mapping's rate, so time does not step.
    """

    _least_lag_us: int

    def __init__(self, meter_us: int, arrived_at: int) -> None:
        self._anchor(meter_us, arrived_at, slew=0.0, arrived_at=arrived_at)

    def at(self, meter_us: int) -> int:
        elapsed_us = meter_us - self._meter_us
        # A slew is worked out for a few seconds, and must not be carried across a long silence.
        return self._at + elapsed_us + round(min(elapsed_us, _SETTLING_US) * self._slew)

    def follow(self, meter_us: int, arrived_at: int) -> bool:
        """Learns from the latest sample. False if the mapping is too far off to be slewed."""
        at = self.at(meter_us)
        self._least_lag_us = min(self._least_lag_us, arrived_at - at)
        if self._least_lag_us < -_MOST_ERROR_US:
            return False
        # Both clocks must see the window out, so that a backlog is not taken for an error.
        if min(meter_us - self._meter_us, arrived_at - self._window_began_at) >= _WINDOW_US:
            if self._least_lag_us > _MOST_ERROR_US:
                return False
            slew = max(-_MOST_SLEW, min(_MOST_SLEW, self._least_lag_us / _SETTLING_US))
            self._anchor(meter_us, at, slew, arrived_at)
        return True

    def _anchor(self, meter_us: int, at: int, slew: float, arrived_at: int) -> None:
        self._meter_us, self._at, self._slew = meter_us, at, slew
        self._window_began_at = arrived_at
        self._least_lag_us = arrived_at - at


class Timeline:
    """Samples only ever go forward in time, and each loss is a Break.

    A report counts once a neighbour bears out its timestamp. A lone one holds no energy anyway.
    If this computer's clock is set back, Samples are empty until it has caught up.
    """

    def __init__(self, period_us: int) -> None:
        self._longest_step_us = period_us * _LONGEST_STEP
        self._previous: Report | None = None
        self._placed: Report | None = None
        self._clock: MeterClock | None = None
        self._latest_at = 0

    def add(self, reports: list[Report], arrived_at: int) -> list[Samples | Break]:
        """`arrived_at` is when the last of them came, in microseconds since 1970."""
        runs = self._runs(reports)
        placed: list[Samples | Break] = []
        later_us = sum(run[-1].meter_us - run[0].meter_us for run in runs)
        for run in runs:
            if self._placed is not None:
                step_us = run[0].meter_us - self._placed.meter_us
                if step_us <= 0:
                    placed.append(Break("the meter restarted"))
                    self._clock = None
                elif step_us > self._longest_step_us:
                    placed.append(Break("frames were lost"))
            self._placed = run[-1]
            # An earlier run was complete before the later ones were measured.
            later_us -= run[-1].meter_us - run[0].meter_us
            placed += self._place(run, arrived_at - later_us)
        return placed

    def _runs(self, reports: list[Report]) -> list[list[Report]]:
        runs: list[list[Report]] = [[]]
        for report in reports:
            previous, self._previous = self._previous, report
            if previous and 0 < report.meter_us - previous.meter_us <= self._longest_step_us:
                if not runs[-1] and previous is not self._placed:
                    runs[-1].append(previous)
                runs[-1].append(report)
            else:
                runs.append([])
        return [run for run in runs if run]

    def _place(self, run: list[Report], arrived_at: int) -> list[Samples | Break]:
        placed: list[Samples | Break] = []
        last_us = run[-1].meter_us
        clock = self._clock or MeterClock(last_us, arrived_at)
        times = [clock.at(report.meter_us) for report in run]
        if not clock.follow(last_us, arrived_at):
            placed.append(Break("the meter's clock and this computer's parted"))
            clock = MeterClock(last_us, arrived_at)
            times = [clock.at(report.meter_us) for report in run]
        self._clock = clock
        rows = []
        for at, report in zip(times, run, strict=True):
            if at > self._latest_at:
                rows.append((at, report.volts, report.amps))
                self._latest_at = at
        return [*placed, Samples.of(rows)]
