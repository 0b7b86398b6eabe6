"""Summaries of a stream in bounded memory, and the interval of a difference."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..power.samples import Floats
from .results import CONFIDENCE, Difference

_EXACT_VALUES = 4096  # past this many different values, quantiles come from rounded ones
_SIGNIFICANT_BITS = 11  # within 0.05 %, and at most 1024 values for each doubling


class Distribution:
    """The mean, the SD and the two ends are always exact."""

    def __init__(self) -> None:
        self.count = 0
        self.mean = 0.0
        self._squares = 0.0  # about the mean
        self._least, self._most = math.inf, -math.inf
        self._values: Floats = np.empty(0)  # ascending
        self._counts: Floats = np.empty(0)
        self._rounded = False

    def add(self, values: Floats, counts: Floats) -> None:
        """Adds each value `counts` times. There must be at least one."""
        count = int(counts.sum())
        mean = float((values * counts).sum()) / count
        shift, share = mean - self.mean, count / (self.count + count)
        # Chan, Golub and LeVeque's update, which does not subtract large sums
        self._squares += float(((values - mean) ** 2 * counts).sum())
        self._squares += shift**2 * self.count * share
        self.mean += shift * share
        self.count += count
        self._least = min(self._least, float(values.min()))
        self._most = max(self._most, float(values.max()))
        self._keep(np.concatenate((self._values, values)), np.concatenate((self._counts, counts)))

    @property
    def sd(self) -> float | None:
        return math.sqrt(self._squares / (self.count - 1)) if self.count > 1 else None

    def quantiles(self, levels: Sequence[float]) -> list[float]:
        """Interpolates between ranks, as numpy and spreadsheets do."""
        ranks = np.array(levels) * (self.count - 1)
        below, above = self._at(np.floor(ranks)), self._at(np.ceil(ranks))
        return [float(value) for value in below + (above - below) * (ranks % 1)]

    def _at(self, ranks: Floats) -> Floats:
        values = self._values[np.searchsorted(self._counts.cumsum(), ranks, side="right")]
        values[ranks == 0], values[ranks == self.count - 1] = self._least, self._most
        return values.clip(self._least, self._most)

    def _keep(self, values: Floats, counts: Floats) -> None:
        if self._rounded:
            fraction, exponent = np.frexp(values)
            values = np.ldexp(np.rint(fraction * 2**_SIGNIFICANT_BITS), exponent)
            values /= 2**_SIGNIFICANT_BITS
        self._values, places = np.unique(values, return_inverse=True)
        self._counts = np.bincount(places, counts).astype(np.float64)
        if not self._rounded and len(self._values) > _EXACT_VALUES:
            self._rounded = True
            self._keep(self._values, self._counts)


def difference(cell: Mapping[int, float], control: Mapping[int, float]) -> Difference | None:
    """Student's paired interval, from each side's mean in each block.

    Pairing takes out what a block's cells share, such as the time of day. Samples within a trial
    are correlated, so a trial counts as one observation however many it has.
    """
    paired = np.array([cell[block] - control[block] for block in cell if block in control])
    blocks = len(paired)
    if not blocks:
        return None
    mean = float(paired.mean())
    return Difference(mean, *interval(paired.tolist()), blocks)


def _margin(squared_error: float, freedom: float) -> float:
    from scipy.special import stdtrit  # `demo lab` needs no interval, and may lack scipy

    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2)) * math.sqrt(squared_error)


def _squared_error(values: Sequence[float]) -> float:
    return float(np.var(values, ddof=1)) / len(values)


def interval(values: Sequence[float]) -> tuple[float | None, float | None]:
    """Student's, for their mean."""
    if len(values) < 2:
        return None, None
    mean, margin = float(np.mean(values)), _margin(_squared_error(values), len(values) - 1)
    return mean - margin, mean + margin


def unpaired_difference(one: Sequence[float], other: Sequence[float]) -> Difference:
    """Welch's interval, since two kinds of device neither share blocks nor vary alike."""
    mean, fewest = float(np.mean(one) - np.mean(other)), min(len(one), len(other))
    if fewest < 2:
        return Difference(mean, None, None, fewest)
    a, b = _squared_error(one), _squared_error(other)
    freedom = (a + b) ** 2 / (a**2 / (len(one) - 1) + b**2 / (len(other) - 1)) if a + b else 1
    margin = _margin(a + b, freedom)
    return Difference(mean, mean - margin, mean + margin, fewest)
