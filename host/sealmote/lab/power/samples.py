"""What meters and logs give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Times = NDArray[np.int64]
Floats = NDArray[np.float64]


class Samples(NamedTuple):
    """Arrays of one length, of finite values. Current keeps the meter's sign."""

    at: Times  # microseconds since 1970 (UTC), by this computer's clock
    volts: Floats
    amps: Floats

    @classmethod
    def of(cls, rows: Sequence[tuple[int, float, float]]) -> "Samples":
        at, volts, amps = zip(*rows, strict=True) if rows else ((), (), ())
        return cls(np.array(at, np.int64), np.array(volts, float), np.array(amps, float))

    def followed_by(self, later: "Samples") -> "Samples":
        return Samples._make(map(np.concatenate, zip(self, later, strict=True)))

    def part(self, which: slice | NDArray[np.intp] | NDArray[np.bool_]) -> "Samples":
        return Samples._make(column[which] for column in self)


class Break(NamedTuple):
    """Samples were lost here, so no energy is summed from the last one to the next."""

    cause: str
