"""The energy of one operation, which is repeated under a meter, less the power at idle.

The method is that of Pereira et al. (2017) and Panahi et al. (2021).
"""

import math
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from ...support.clocks import wall_clock_us
from ...support.errors import UserError
from .integration import Bin, Integrator
from .meter import Meter, MeterError
from .samples import Break, Samples

_ROUNDS = 5
_STUDENT_T = 2.776  # for 95%, with 4 degrees of freedom
_SETTLE_S = 0.5  # the TC66 and the C1 smooth a step over this long, and no meter is known slower
_WINDOW_S = 2.0
_WINDOW_SAMPLES = 8
_ATTEMPTS = 3
_LATEST_SAMPLE_US = 2_000_000  # how long the end of a window is awaited


class Phase(NamedTuple):
    """What the device did, by its own clock."""

    seconds: float
    operations: int


# Keeps the device in one state for at least this many seconds, and returns when that has ended.
Activity = Callable[[float], Phase]


class Energy(NamedTuple):
    """For one operation, above idle. One that the meter cannot see has only `joules_high`."""

    joules: float | None
    joules_low: float | None  # with joules_high, the 95% interval
    joules_high: float
    too_small: bool
    idle_watts: float
    busy_watts: float
    operations: int


class _Level(NamedTuple):
    watts: float
    volts: float
    phase: Phase


def measure(meter: Meter, idle: Activity, busy: Activity) -> Energy:
    """Idle and busy alternate, so that a slow drift is taken off with the idle power."""
    try:
        rounds = [(_level(meter, idle), _level(meter, busy)) for _ in range(_ROUNDS)]
    except MeterError as error:
        raise UserError(str(error)) from None
    each_s = [work.phase.seconds / work.phase.operations for _, work in rounds]
    joules = [(work.watts - rest.watts) * s for (rest, work), s in zip(rounds, each_s, strict=True)]
    mean, margin = statistics.fmean(joules), _STUDENT_T * statistics.stdev(joules) / _ROUNDS**0.5
    # A steady reading gives a narrow interval even where the meter has only rounded.
    step_w = (meter.model.current_step_a or 0) * statistics.fmean(work.volts for _, work in rounds)
    step_j = step_w * statistics.fmean(each_s)
    too_small = mean <= max(margin, step_j)
    return Energy(
        joules=None if too_small else mean,
        joules_low=None if too_small else mean - margin,
        joules_high=max(mean, 0) + max(margin, step_j) if too_small else mean + margin,
        too_small=too_small,
        idle_watts=statistics.fmean(rest.watts for rest, _ in rounds),
        busy_watts=statistics.fmean(work.watts for _, work in rounds),
        operations=sum(work.phase.operations for _, work in rounds),
    )


def _level(meter: Meter, activity: Activity) -> _Level:
    period_s = meter.model.period_s
    settle_s, window_s = _SETTLE_S + period_s, max(_WINDOW_S, _WINDOW_SAMPLES * period_s)

    def timed() -> tuple[int, Phase, int]:
        return wall_clock_us(), activity(settle_s + window_s), wall_clock_us()

    for _ in range(_ATTEMPTS):
        parts: list[Samples | Break] = []
        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(timed)
            while not running.done():
                parts += meter.read()
        asked_at, phase, answered_at = running.result()
        # Whatever the link's delays were, the phase had begun by the first and lasted to the last.
        first = answered_at - round((phase.seconds - settle_s) * 1e6)
        last = asked_at + round(phase.seconds * 1e6)
        while _latest(parts) < last and wall_clock_us() < answered_at + _LATEST_SAMPLE_US:
            parts += meter.read()
        bins = _bins(parts, first, last, longest_step_us=round(max(4 * period_s, 0.5) * 1e6))
        covered_s = sum(each.ended_at - each.started_at for each in bins) / 1e6
        if covered_s >= window_s / 2:
            joules = abs(math.fsum(each.joules for each in bins))
            coulombs = abs(math.fsum(each.coulombs for each in bins))
            if not coulombs:
                raise UserError("the meter reads no current; power the board through it")
            return _Level(joules / covered_s, joules / coulombs, phase)
    raise UserError(f"the meter missed most of a measurement {_ATTEMPTS} times; check its cable")


def _latest(parts: list[Samples | Break]) -> int:
    ends = (int(part.at[-1]) for part in parts if isinstance(part, Samples) and len(part.at))
    return max(ends, default=0)


def _bins(parts: list[Samples | Break], first: int, last: int, longest_step_us: int) -> list[Bin]:
    integrator, done = Integrator(longest_step_us), []
    for part in parts:
        if isinstance(part, Samples):
            part = part.part((first <= part.at) & (part.at <= last))
        done += integrator.add(part)
    return [each for each in done + integrator.flush() if isinstance(each, Bin)]
