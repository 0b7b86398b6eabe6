"""Puts a log's times in order, and counts what that took."""

import numpy as np
from numpy.typing import NDArray

from ....support.errors import ContentError
from ..samples import Samples
from .log import Chunks

_GAP_STEPS = 5
_LEAST_GAP_US = 1_000_000  # a computer that stamps the rows can stall for less than this
_COARSE_SHARE = 0.2  # of rows that repeat a time, from which the clock counts as too coarse


class TimeOrder:
    def __init__(self, sample: Samples, max_step_s: float | None) -> None:
        steps = np.diff(sample.at)
        forward = steps[steps > 0]
        if not len(forward):
            raise ContentError(
                "its time stands still; give the time between rows with --interval S"
            )
        usual_us = int(np.quantile(forward, 0.9, method="lower"))
        self.longest_step_us = (
            round(max_step_s * 1e6) if max_step_s else max(_GAP_STEPS * usual_us, _LEAST_GAP_US)
        )
        self.coarse = bool(np.mean(steps == 0) >= _COARSE_SHARE)
        self._tick_us = int(np.quantile(forward, 0.5, method="lower"))
        counts = np.unique(sample.at, return_counts=True)[1]
        self._rows_a_tick = int(np.median(counts[1:-1]) if len(counts) > 2 else counts.max())
        self._passed_at = -(2**62)
        self.repeated = self.backward = 0

    def ordered(self, chunks: Chunks) -> Chunks:
        """Leaves out rows that go back. Those that share a time are left out too, or spread."""
        held, is_first = Samples.of([]), True
        for chunk in chunks:
            joined = held.followed_by(chunk)
            kept = self._in_order(joined.at)
            self.backward += int((~kept).sum())
            joined = joined.part(kept)
            last = int(np.searchsorted(joined.at, joined.at[-1]))
            held = joined.part(slice(last, None))
            self._passed_at = int(joined.at[last - 1]) if last else self._passed_at
            if len(held.at) > 1_000_000:
                raise ContentError("a million rows share one time; give --interval S")
            if last:
                yield self._distinct(joined.part(slice(last)), held.at[0], is_first)
                is_first = False
        yield self._distinct(held, None, is_first)

    def _in_order(self, at: NDArray[np.int64]) -> NDArray[np.bool_]:
        """One time far ahead of both its neighbours is left out, instead of all that follow it."""
        before, after = np.append(self._passed_at, at[:-1]), np.append(at[1:], at[-1])
        outlier = (at - after > self.longest_step_us) & (before < after)
        corrected = np.where(outlier, before, at)
        return ~outlier & (corrected >= np.maximum.accumulate(corrected))

    def _distinct(self, samples: Samples, next_at: int | None, is_first: bool) -> Samples:
        stamps, firsts, counts = np.unique(samples.at, return_index=True, return_counts=True)
        self.repeated += len(samples.at) - len(stamps)
        if not self.coarse:
            return samples.part(firsts)
        after = stamps[-1] + self._tick_us if next_at is None else next_at
        room_us = np.minimum(np.diff(stamps, append=after), self._tick_us)
        # The log begins and ends part of the way through a tick.
        slots, skipped = counts.copy(), np.zeros_like(counts)
        if next_at is None:
            slots[-1] = max(counts[-1], self._rows_a_tick)
        if is_first:
            slots[0] = max(counts[0], self._rows_a_tick)
            skipped[0] = slots[0] - counts[0]
        place = np.arange(len(samples.at)) - np.repeat(firsts - skipped, counts)
        later_us = place * np.repeat(room_us, counts) // np.repeat(slots, counts)
        return samples._replace(at=samples.at + later_us)
