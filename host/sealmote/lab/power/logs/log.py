"""What the user says about a log, and what its reader finds."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..samples import Floats, Samples

# "instant" counts from 1970 in UTC, and "local" from 1970 on a wall clock in an unknown zone.
Clock = Literal["instant", "local", "elapsed"]

MOST_VOLTS = 300
MOST_AMPS = 100


@dataclass(frozen=True)
class Hints:
    """The options that settle how a log is read."""

    time: str | None = None  # these three are COLUMN, UNIT or COLUMN:UNIT
    voltage: str | None = None
    current: str | None = None
    volts: float | None = None
    interval_s: float | None = None
    decimal: str | None = None  # "." or ","
    day_first: bool | None = None
    max_step_s: float | None = None
    power: str | None = None


@dataclass
class Findings:
    """Complete once the reader has given its last samples."""

    clock: Clock = "elapsed"
    columns: dict[str, str] = field(default_factory=dict)  # how each quantity was read, in words
    warnings: list[str] = field(default_factory=list)
    # False for power with no voltage. Samples then hold the watts as volts, at 1 A.
    has_charge: bool = True
    empty_column: str | None = None  # in the first rows
    unreadable: int = 0
    first_unreadable: str | None = None
    _hash: "hashlib._Hash" = field(default_factory=hashlib.sha256)

    def skip(self, rows: int, first: str) -> None:
        self.unreadable += rows
        self.first_unreadable = self.first_unreadable or first

    def identify(self, *written: Floats) -> None:
        """Takes numbers as written, so that a log is the same one under a corrected unit."""
        self._hash.update((np.column_stack(written) + 0.0).tobytes())  # -0.0 + 0.0 is 0.0

    @property
    def digest(self) -> str:
        return self._hash.hexdigest()


Chunks = Iterator[Samples]


def in_range(volts: Floats, amps: Floats) -> NDArray[np.bool_]:
    """False for NaN too."""
    return (np.abs(volts) <= MOST_VOLTS) & (np.abs(amps) <= MOST_AMPS)
