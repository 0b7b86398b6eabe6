"""A node's chart. It reads a bounded number of rows, however long the span and large the store."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from . import summaries, tail
from .rows import TIME_OR_ARRIVAL
from .steady_clock import read_clock
from .summaries import QUANTITIES, STEPS_S, Summary

SPANS_S = {"hour": 3600, "day": 86_400, "week": 7 * 86_400, "year": 365 * 86_400}
MOST_POINTS = 370
_US = 10**6
_FINE_STEPS_S = (1, 2, 5, 10)  # up to an hour is drawn from the readings themselves
_MOST_FINE_MESSAGES = 8192
_HOUR_BACK = tail.chain("m.steady_ms >= :since_ms")
_LAST_HOUR = f"""{_HOUR_BACK} SELECT (SELECT count(*) FROM chain), min({TIME_OR_ARRIVAL})
FROM reading_log r WHERE r.message_id IN chain AND {TIME_OR_ARRIVAL} <= :now
"""
_OF_NODE = "(SELECT node FROM boot_log WHERE id = r.boot_id) = :node"
_STORED = """
SELECT node, profile, runtime, sensor, slot, name, count, least, total, most
FROM json_each(:slots) j CROSS JOIN series s
CROSS JOIN summaries ON (step_s, slot, series_id) = (:step_s, j.value, s.id) WHERE s.node = :node
"""

_Part = tuple[tuple[str, ...], int, str, Summary]  # its source, slot and quantity


def history(db: sqlite3.Connection, node: str, span: str, now: int) -> dict[str, Any]:
    """One series for each profile, so that forged readings never mix with sealed ones.

    A series has the mean of each quantity at each point, and under `least` and `most` its extremes.
    A declared value is there under its name, a space and its unit.
    """
    chart = _Chart(db, node, now)
    start, step_s, parts = chart.narrowed(now - SPANS_S[span] * _US)
    points: defaultdict[str, dict[int, dict[str, Summary]]] = defaultdict(dict)
    for (_, profile, *_), slot, name, summary in parts:
        point = points[profile].setdefault(slot, {})
        point[name] = summaries.merged(point.get(name), summary)
    sources = sorted({source[2:] for source, *_ in parts})
    return {
        "start": start,
        "end": now,
        "step_s": step_s,
        "series": {each: _series(points[each], step_s, start, now) for each in sorted(points)},
        "sources": [{"runtime": where or None, "sensor": what or None} for where, what in sources],
    }


class _Chart:
    def __init__(self, db: sqlite3.Connection, node: str, now: int) -> None:
        self._db, self._now = db, now
        self._values = {
            "node": node,
            "now": now,
            "head": tail.last_message_of(db, node),
            "most": _MOST_FINE_MESSAGES,
            "since_ms": read_clock(db).now_ms() - 1000 * SPANS_S["hour"],
        } | tail.cursor(db)._asdict()
        self._in_tail = _parts(
            summaries.reading_steps(
                db, f"r.message_id > :message AND {_OF_NODE}", self._values, STEPS_S[0], final=True
            )
        ) + self._signal_in_tail(STEPS_S[0])

    def narrowed(self, start: int) -> tuple[int, int, list[_Part]]:
        """The start and step that suit what there is to show, with that. A young node fills it."""
        step_s = self._step_s(start, STEPS_S)
        parts = self._summarised(start, step_s)
        if parts:
            start = max(start, min(slot for _, slot, *_ in parts) * step_s * _US)
        if self._step_s(start, STEPS_S) < step_s:
            return self.narrowed(start)
        if self._now - start <= SPANS_S["hour"] * _US and (fine := self._fine(start, parts)):
            return fine
        return start, step_s, parts

    def _step_s(self, start: int, choices: Iterable[int]) -> int:
        return next(s for s in choices if self._now - start < (MOST_POINTS - 2) * s * _US)

    def _slots(self, start: int, step_s: int) -> range:
        return range(start // (step_s * _US), self._now // (step_s * _US) + 1)

    def _summarised(self, start: int, step_s: int) -> list[_Part]:
        slots = self._slots(start, step_s)
        coarser = [(a, slot * STEPS_S[0] // step_s, *b) for a, slot, *b in self._in_tail]
        return [*self._stored(slots, step_s), *(p for p in coarser if p[1] in slots)]  # type: ignore[list-item]

    def _stored(self, slots: range, step_s: int) -> Iterator[_Part]:
        values = self._values | {"slots": json.dumps(list(slots)), "step_s": step_s}
        return ((row[:4], row[4], row[5], row[6:]) for row in self._db.execute(_STORED, values))

    def _fine(self, start: int, coarse: list[_Part]) -> tuple[int, int, list[_Part]] | None:
        """None for a node that sends so fast that its hour is left to the summaries."""
        messages, first_at = self._db.execute(_LAST_HOUR, self._values).fetchone()
        if messages == _MOST_FINE_MESSAGES or first_at is None:
            return None
        start = max(start, first_at)
        step_s = self._step_s(start, _FINE_STEPS_S)
        chosen = f"r.message_id IN ({_HOUR_BACK} SELECT id FROM chain)"
        parts = _parts(summaries.reading_steps(self._db, chosen, self._values, step_s, final=False))
        # Reports of health are not chained, so the older ones are known only by their summaries.
        parts += self._signal_in_tail(step_s) + [
            (source, max(slot * STEPS_S[0], start // _US) // step_s, name, summary)
            for source, slot, name, summary in self._stored(
                self._slots(start, STEPS_S[0]), STEPS_S[0]
            )
            if name == "signal_dbm"
        ]
        slots = self._slots(start, step_s)
        return start, step_s, [part for part in parts if part[1] in slots]

    def _signal_in_tail(self, step_s: int) -> list[_Part]:
        chosen = f"r.id > :health AND {_OF_NODE}"
        return _parts(summaries.health_steps(self._db, chosen, self._values, step_s))


def _parts(steps: Iterable[summaries.Step]) -> list[_Part]:
    return [(s.source, s.slot, *named) for s in steps for named in s.summaries.items()]


def _series(points: dict[int, dict[str, Summary]], step_s: int, start: int, end: int) -> Any:
    slots = sorted(points)

    def column(name: str, figure: Any) -> list[float | None]:
        found = [points[slot].get(name) for slot in slots]
        places = 3 if name in QUANTITIES else 12
        return [summary and round(figure(*summary), places) for summary in found]

    names = [*QUANTITIES, *sorted({name for at in slots for name in points[at]} - {*QUANTITIES})]
    return {
        "at": [min(max((2 * slot + 1) * step_s * _US // 2, start), end) for slot in slots],
        **{name: column(name, lambda count, _, total, __: total / count) for name in names},
        "least": {name: column(name, lambda *summary: summary[1]) for name in names},
        "most": {name: column(name, lambda *summary: summary[3]) for name in names},
    }
