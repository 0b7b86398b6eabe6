"""Queries on power.sqlite: what was recorded, and the energy between given moments."""

import math
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .samples import Floats, Times

_PIECE_US = 4 * 3600 * 10**6  # read at a time, so that memory stays level: about 58,000 bins
_BIN = np.dtype([("at", np.int64), ("us", np.int64), ("joules", float), ("coulombs", float)])
_RECORDINGS = """
SELECT id, node, source, meter, current_step_a, aligned,
    (SELECT min(started_at) FROM bins WHERE recording_id = r.id) AS first,
    (SELECT started_at + length_us FROM bins WHERE recording_id = r.id
        ORDER BY started_at DESC LIMIT 1),
    ifnull((SELECT coulombs != 0 FROM bins WHERE recording_id = r.id AND joules LIMIT 1), 1)
FROM recordings r WHERE first IS NOT NULL ORDER BY id
"""
# The last bin that starts by :start may reach past it.
_BINS = """
SELECT started_at, length_us, abs(joules), abs(coulombs) FROM bins
WHERE recording_id = :id AND started_at < :end AND started_at >= coalesce(
    (SELECT max(started_at) FROM bins WHERE recording_id = :id AND started_at <= :start), :start
) ORDER BY started_at
"""


class Recorded(NamedTuple):
    id: int
    node: str | None
    source: str
    meter: str
    current_step_a: float | None
    aligned: bool
    started_at: int
    ended_at: int
    has_charge: bool = True  # a log of power with no voltage has none


@dataclass(frozen=True)
class Energy:
    """What was measured, by magnitude."""

    covered_us: int = 0
    joules: float = 0.0
    coulombs: float = 0.0
    recordings: frozenset[Recorded] = frozenset()  # those that it came from

    def __add__(self, other: "Energy") -> "Energy":
        return Energy(
            self.covered_us + other.covered_us,
            self.joules + other.joules,
            self.coulombs + other.coulombs,
            self.recordings | other.recordings,
        )

    @property
    def watts(self) -> float | None:
        return self.joules / self.covered_us * 1e6 if self.covered_us else None

    @property
    def ah(self) -> float | None:
        is_known = self.covered_us and all(each.has_charge for each in self.recordings)
        return self.coulombs / 3600 if is_known else None

    @property
    def meters(self) -> list[str]:
        return sorted({each.meter for each in self.recordings})

    @property
    def step_a(self) -> float | None:
        """The coarsest meter's resolution. Unknown if any one's is."""
        steps = [each.current_step_a or 0 for each in self.recordings]
        return max(steps) if steps and all(steps) else None

    @property
    def step_w(self) -> float | None:
        """Joules over coulombs is the mean voltage."""
        return self.step_a * self.joules / self.coulombs if self.step_a and self.coulombs else None


@dataclass(frozen=True)
class EnergyByInterval:
    """The energy from each of some moments to the next."""

    moments: Times
    energies: list[Energy]
    bounds: Times  # of the stretches that were measured, ascending: start, end, start, end...

    def between(self, started_at: int, ended_at: int) -> Energy:
        """Both must be among the moments."""
        first, last = self.moments.searchsorted((started_at, ended_at))
        return sum(self.energies[first:last], Energy())


def recordings(db: sqlite3.Connection) -> list[Recorded]:
    """Those that hold a bin."""
    return list(map(Recorded._make, db.execute(_RECORDINGS)))


def by_interval(
    db: sqlite3.Connection, recorded: Sequence[Recorded], moments: Sequence[int]
) -> EnergyByInterval:
    """Where recordings overlap, the finest counts, and the others only fill its gaps."""
    ranked = sorted(recorded, key=lambda each: (each.current_step_a or math.inf, each.id))
    edges = np.unique(np.array(moments, np.int64))
    energies = [Energy()] * (len(edges) - 1)
    bounds = [np.empty(0, np.int64)]
    start, last = int(edges[0]), int(edges[-1])
    while left := [each for each in ranked if each.ended_at > start]:
        start = max(start, min(each.started_at for each in left))
        if start >= last:
            break
        end = min(start + _PIECE_US, last)
        present = [each for each in left if each.started_at < end]
        cuts, owners, joules, coulombs = _slices(db, present, edges.clip(start, end))
        covered = owners >= 0
        bounds.append(cuts[np.diff(covered, prepend=False, append=False)])
        places = edges.searchsorted(cuts[:-1], "right") - 1
        keys, groups = np.unique((places * len(present) + owners)[covered], return_inverse=True)
        sums = (np.bincount(groups, v[covered]).tolist() for v in (np.diff(cuts), joules, coulombs))
        for key, us, energy_j, charge_c in zip(keys.tolist(), *sums, strict=True):
            place, owner = divmod(key, len(present))
            energies[place] += Energy(int(us), energy_j, charge_c, frozenset([present[owner]]))
        start = end
    # A stretch that runs from one piece into the next has both an end and a start there.
    times, uses = np.unique(np.concatenate(bounds), return_counts=True)
    return EnergyByInterval(edges, energies, times[uses == 1])


def _slices(
    db: sqlite3.Connection, ranked: Sequence[Recorded], edges: Times
) -> tuple[Times, NDArray[np.intp], Floats, Floats]:
    """Cuts time at the edges and at every bin's ends, and shares out each bin by length.

    Returns the cuts, and for each slice its place in `ranked` (-1 in a gap), joules and coulombs.
    """
    start, end = int(edges[0]), int(edges[-1])
    tables = [
        np.fromiter(db.execute(_BINS, {"id": each.id, "start": start, "end": end}), _BIN)
        for each in ranked
    ]
    ends = [times for bins in tables for times in (bins["at"], bins["at"] + bins["us"])]
    cuts = np.unique(np.concatenate([edges, *ends]).clip(start, end))
    lengths = np.diff(cuts)
    owners = np.full(len(lengths), -1, np.intp)
    joules, coulombs = np.zeros(len(lengths)), np.zeros(len(lengths))
    for owner, bins in enumerate(tables):
        free = np.flatnonzero((owners < 0) & (cuts[:-1] >= bins["at"][0]))
        found = bins[bins["at"].searchsorted(cuts[free], "right") - 1]
        inside = cuts[free] < found["at"] + found["us"]
        free, found = free[inside], found[inside]
        shares = lengths[free] / found["us"]
        owners[free] = owner
        joules[free], coulombs[free] = found["joules"] * shares, found["coulombs"] * shares
    return cuts, owners, joules, coulombs
