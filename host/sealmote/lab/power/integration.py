"""Turns samples into bins of energy, by the trapezoid rule over every sample."""

from typing import NamedTuple

import numpy as np

from .samples import Break, Samples

# 72 hours is a million bins. A meter that is slower than this has a bin for each step.
BIN_US = 250_000


class Bin(NamedTuple):
    """From one sample to a later one, with no gap between. Signs are the meter's."""

    started_at: int
    ended_at: int
    steps: int
    joules: float
    coulombs: float
    peak_w: float  # by magnitude


class Gap(NamedTuple):
    started_at: int
    ended_at: int
    cause: str


class Integrator:
    """A step longer than `longest_step_us` is a gap. A sample that is not the latest is dropped.

    A sample after a long step waits for the next one. If that falls between the two, its time was
    wrong, and it is dropped instead of all that follow.
    """

    def __init__(self, longest_step_us: int) -> None:
        self._longest_step_us = longest_step_us
        self._tail = Samples.of([])  # the last sample that was used, and then any that waits
        self._open: Bin | None = None
        self._cause: str | None = None
        self._begun = False
        self._first_is_doubted = False
        self.dropped = 0

    @property
    def in_gap(self) -> bool:
        return self._cause is not None

    def add(self, samples: Samples | Break) -> list[Bin | Gap]:
        """Returns what these samples have completed."""
        if isinstance(samples, Break):
            self.cut(samples.cause)
        if isinstance(samples, Break) or not len(samples.at):
            return []
        samples = self._tail.followed_by(samples)
        if not np.all(samples.at[1:] > samples.at[:-1]):
            kept = self._in_order(samples.at.tolist())
            self.dropped += len(samples.at) - len(kept)
            samples = samples.part(np.array(kept))
        used = len(samples.at)
        if used > 1 and samples.at[-1] - samples.at[-2] > self._longest_step_us:
            used -= 1
        self._tail = samples.part(slice(used - 1, None))
        return self._integrate(samples.part(slice(used)))

    def cut(self, cause: str) -> None:
        """The step to the next sample is a gap. The first cause given for it stands."""
        if len(self._tail.at):
            self._tail = self._tail.part(slice(1))  # one sample between two gaps has no energy
            self._cause = self._cause or cause

    def flush(self) -> list[Bin | Gap]:
        """Ends the bin that is under way, and believes a sample that waits."""
        done = self._integrate(self._tail)
        self._tail = self._tail.part(slice(-1, None))
        return done + self._close_bin()

    def finish(self, at: int) -> list[Bin | Gap]:
        """No more samples will come. A gap that is under way ends at `at`."""
        done = self.flush()
        if self._cause:
            last = int(self._tail.at[0])
            done.append(Gap(last, max(at, last), self._cause))
            self._cause = None
        return done

    def _in_order(self, at: list[int]) -> list[int]:
        kept = [0]
        for index in range(1, len(at)):
            now, latest = at[index], at[kept[-1]]
            if now > latest:
                kept.append(index)
            elif len(kept) > 1:
                before = at[kept[-2]]
                if latest - before > self._longest_step_us and before < now < latest:
                    kept[-1] = index
            elif not self._begun and latest - now > self._longest_step_us:
                # The first sample has none before it, so it takes two others to outvote it.
                if self._first_is_doubted:
                    kept[0] = index
                self._first_is_doubted = not self._first_is_doubted
        return kept

    def _integrate(self, samples: Samples) -> list[Bin | Gap]:
        at, volts, amps = samples
        if len(at) < 2:
            return []
        self._begun = True
        steps_us, watts = np.diff(at), volts * amps
        is_gap = steps_us > self._longest_step_us
        is_gap[0] |= self._cause is not None
        slot = at[:-1] // BIN_US
        firsts = np.flatnonzero(np.append(True, (np.diff(slot) != 0) | is_gap[1:] | is_gap[:-1]))
        ends = np.append(firsts[1:], len(steps_us))
        half_s = steps_us * 0.5e-6
        columns = (
            *(at[firsts], at[ends], ends - firsts),
            np.add.reduceat((watts[:-1] + watts[1:]) * half_s, firsts),
            np.add.reduceat((amps[:-1] + amps[1:]) * half_s, firsts),
            np.maximum.reduceat(np.maximum(np.abs(watts[:-1]), np.abs(watts[1:])), firsts),
        )
        done: list[Bin | Gap] = []
        for gap, *row in zip(is_gap[firsts], *(each.tolist() for each in columns), strict=True):
            part = Bin(*row)
            if gap:
                done += self._close_bin()
                done.append(Gap(part.started_at, part.ended_at, self._cause or "no samples"))
                self._cause = None
            elif self._open and self._open.started_at // BIN_US == part.started_at // BIN_US:
                self._open = _joined(self._open, part)
            else:
                done += self._close_bin()
                self._open = part
        return done

    def _close_bin(self) -> list[Bin | Gap]:
        ended, self._open = self._open, None
        return [ended] if ended else []


def _joined(first: Bin, second: Bin) -> Bin:
    return Bin(
        first.started_at,
        second.ended_at,
        first.steps + second.steps,
        first.joules + second.joules,
        first.coulombs + second.coulombs,
        max(first.peak_w, second.peak_w),
    )
