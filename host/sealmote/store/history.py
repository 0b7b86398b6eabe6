"""A node's readings over time, without reading them all.

The store has no index by time, but a node's readings are in the order of time by boot and sequence
number. So each step of a chart is found by bisection, and only its first few readings are read.
"""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import chain, groupby, islice
from statistics import fmean
from typing import Any

from .rows import VALUES

SPANS_S = {"hour": 3600, "day": 86_400, "week": 7 * 86_400, "year": 365 * 86_400}
MOST_POINTS = 370
_READINGS_A_SAMPLE = 12
_LONGEST_SAMPLE_US = 6 * 3600 * 10**6  # or a day's point would be its midnight's weather
_STEPS_S = (1, 2, 5, 10, 30, 60, 120, 240, 600, 1800, 3600, 3 * 3600, 6 * 3600, 43_200, 86_400)

_FROM = "FROM readings r LEFT JOIN messages m ON m.id = r.message_id"
_AT = "coalesce(r.taken_at, m.received_at, 0)"
_FIRST = f"SELECT r.seq, {_AT} {_FROM} WHERE r.boot_id = ? AND r.seq >= ? ORDER BY r.seq LIMIT 1"
_LAST = f"SELECT r.seq, {_AT} {_FROM} WHERE r.boot_id = ? ORDER BY r.seq DESC LIMIT 1"
_FIGURES = VALUES | {
    "round_trip_ms": "(m.round_us - m.hold_us) / 1000.0",
    "transport_ms": "m.transport_us / 1000.0",
    "waited_s": "(m.received_at - r.taken_at) / 1e6",
}
_READINGS = (
    f"SELECT {_AT}, r.boot_id, m.setup_id, {', '.join(_FIGURES.values())} {_FROM}"
    " WHERE r.boot_id = ? AND r.seq >= ? ORDER BY r.seq LIMIT ?"
)
_SIGNAL = "SELECT signal_dbm FROM health WHERE boot_id = ? AND received_at BETWEEN ? AND ? LIMIT 1"
_BOOTS = "SELECT id FROM boots WHERE node = ? AND profile = ? AND stored ORDER BY id"


def history(db: sqlite3.Connection, node: str, span: str, now: int) -> dict[str, Any]:
    """One series for each profile, so that forged readings never mix with sealed ones."""
    every = {profile: _Readings(db, node, profile) for profile in ("sealed", "classic", "plain")}
    firsts = [first for each in every.values() if (first := each.first_at()) is not None]
    start = min(max(now - SPANS_S[span] * 10**6, min(firsts, default=0)), now)
    step = 10**6 * next(s for s in _STEPS_S if now - start < (MOST_POINTS - 1) * s * 10**6)
    series = {}
    setups: set[int | None] = set()
    for profile, readings in every.items():
        points = []
        samples = readings.steps(start - start % step, now, min(step, _LONGEST_SAMPLE_US))
        for _, rows in groupby(chain.from_iterable(samples), lambda row: row[0] // step):
            times, boots, setup_ids, *figures = zip(*rows, strict=True)
            setups.update(setup_ids)
            begins = times[0] - times[0] % step
            signal = db.execute(_SIGNAL, (boots[0], begins, begins + step - 1)).fetchone()
            points.append([round(fmean(times)), *map(_mean, figures), signal and signal[0]])
        if points:
            columns = zip(*points, strict=True)
            series[profile] = dict(zip(("at", *_FIGURES, "signal_dbm"), columns, strict=True))
    query = "SELECT DISTINCT about FROM setups WHERE id IN (SELECT value FROM json_each(?))"
    abouts = [json.loads(about or "{}") for (about,) in db.execute(query, [json.dumps([*setups])])]
    return {
        "start": start,
        "end": now,
        "step_s": step // 10**6,
        "series": series,
        "sources": [{key: about.get(key) for key in ("runtime", "sensor")} for about in abouts],
    }


def _mean(values: tuple[float | None, ...]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 3) if known else None


class _Readings:
    """Those of one node in one profile."""

    def __init__(self, db: sqlite3.Connection, node: str, profile: str) -> None:
        self._db = db
        self._boots = [boot for (boot,) in db.execute(_BOOTS, (node, profile))]
        self._last = cache(lambda boot: db.execute(_LAST, (boot,)).fetchone() or (-1, -1))

    def first_at(self) -> int | None:
        return next((row[0] for row in self._since(0)), None)

    def steps(self, start: int, end: int, step: int) -> Iterator[list[Any]]:
        """For each step that has any, its first readings."""
        while start <= end and (first := next(rows := self._since(start), None)):
            start = max(start, first[0] - first[0] % step)
            within = []
            for row in islice(chain([first], rows), _READINGS_A_SAMPLE):
                if not start <= row[0] < start + step:
                    break
                within.append(row)
            if within and start <= end:
                yield within
            start += step

    def _since(self, at: int) -> Iterator[Any]:
        """The first readings from that time on, and then the first of each later boot."""
        first = bisect_left(self._boots, at, key=lambda boot: self._last(boot)[1])
        for index in range(first, len(self._boots)):
            boot = self._boots[index]
            seq = self._seek(boot, at) if index == first else 0
            yield from self._db.execute(_READINGS, (boot, seq, _READINGS_A_SAMPLE)).fetchall()

    def _seek(self, boot: int, at: int) -> int:
        numbers = range(self._last(boot)[0])
        return bisect_left(
            numbers, at, key=lambda seq: self._db.execute(_FIRST, (boot, seq)).fetchone()[1]
        )
