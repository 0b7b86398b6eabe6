"""Turns a Shizuku meter's reports into samples and breaks, by their timestamps."""

from ..samples import Break, Samples
from .shizuku_clock import MeterClock
from .shizuku_frames import Report

_LONGEST_STEP = 1.75  # in periods: one lost frame makes 2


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
