"""What meters and logs give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Samples(NamedTuple):
    """Arrays of one length, of finite values. Current keeps the meter's sign."""

    at: NDArray[np.int64]  # microseconds since 1970 (UTC), by this computer's clock
    volts: NDArray[np.float64]
    amps: NDArray[np.float64]

    @classmethod
    def of(cls, rows: Sequence[tuple[int, float, float]]) -> "Samples":
        at, volts, amps = zip(*rows, strict=True) if rows else ((), (), ())
        return cls(np.array(at, np.int64), np.array(volts, float), np.array(amps, float))


class Break(NamedTuple):
    """Samples were lost here, so no energy is summed from the last one to the next."""

    cause: str
