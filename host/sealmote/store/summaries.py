"""Brings all that is kept by node or by time up to date with the logs, in bulk.

That is the counts of boots and nodes, the index of hours, and the least, total and most of each
quantity in each step of time. One connection at a time may do it, beside the observer's.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from . import tail
from .migrations import progress_log
from .rows import SENSOR_FAULT, TIME_OR_ARRIVAL, VALUES

# A day, a week, two months and a year, each in about 360 steps. Each is a multiple of the first,
# and so is an hour.
STEPS_S = (240, 1800, 14_400, 86_400)
# Each round rewrites every active node's summaries, so it waits for this much to spread that over.
_TAIL_ROWS_A_NODE = 40
_LEAST_TAIL_ROWS = 1000
_MOST_ROWS_AT_ONCE = 200_000

# Of the reading `r`, and of the message `timed`
_OF_READINGS = {name: f"iif({SENSOR_FAULT}, NULL, {value})" for name, value in VALUES.items()} | {
    "round_trip_ms": "(timed.round_us - timed.hold_us) / 1000.0",
    "transport_ms": "timed.transport_us / 1000.0",
    "waited_s": "(r.received_at - r.taken_at) / 1e6",
}
_OF_HEALTH = {"signal_dbm": "r.signal_dbm"}
QUANTITIES = (*_OF_READINGS, *_OF_HEALTH)
_DECLARED = "d.name || ' ' || ifnull(d.unit, '')"  # the quantity's name, which none of ours is like
_SERIES = "node, profile, runtime, sensor, name"
_STAGING = (
    "CREATE TEMP TABLE IF NOT EXISTS staged (step_s, slot, series_id, count, least, total, most)"
)
_MERGE = """
INSERT INTO summaries (step_s, slot, series_id, count, least, total, most)
SELECT * FROM staged WHERE true ON CONFLICT DO UPDATE SET count = count + excluded.count,
    least = min(least, excluded.least), total = total + excluded.total,
    most = max(most, excluded.most)
"""
_HOURS = """
INSERT INTO hours (hour, first_message, last_message) VALUES (?, ?, ?) ON CONFLICT DO UPDATE
SET first_message = min(first_message, excluded.first_message),
    last_message = max(last_message, excluded.last_message)
"""
_BOOTS = """
UPDATE boot_log SET (stored, next_seq, taken, last_message, last_health) = (?, ?, ?, ?, ?)
WHERE id = ?
"""
_NODES = """
UPDATE nodes SET stored = stored + ?, taken = taken + ?, last_message = max(last_message, ?)
WHERE name = ?
"""

Summary = tuple[int, float, float, float]  # count, least, total, most


class Step(NamedTuple):
    """What one boot gave in one step of time."""

    source: tuple[str, str, str, str]  # node, profile, runtime and sensor
    slot: int
    first_id: int
    last_id: int
    summaries: dict[str, Summary]  # by quantity


def merged(one: Summary | None, other: Summary) -> Summary:
    if not one:
        return other
    return one[0] + other[0], min(one[1], other[1]), one[2] + other[2], max(one[3], other[3])


def reading_steps(
    db: sqlite3.Connection, chosen: str, values: Mapping[str, Any], step_s: int, *, final: bool
) -> Iterator[Step]:
    """Of the readings `r` that meet the condition `chosen`.

    A message's delays come with the node's next frame, which may be after its summary is `final`.
    So there, each reading is given the delays of the message before its own.
    """
    rows = f"""reading_log r LEFT JOIN message_log timed
        ON timed.id = r.{"previous" if final else "message_id"} AND timed.boot_id = r.boot_id"""
    query = _grouping(rows, chosen, TIME_OR_ARRIVAL, "message_id", _OF_READINGS, step_s)
    yield from _steps(db.execute(query, values), _OF_READINGS)
    if db.execute("SELECT 1 FROM declarations LIMIT 1").fetchone():
        rows = "reading_log r, json_each(r.declared) j CROSS JOIN declarations d ON d.id = j.key"
        chosen = f"r.declared IS NOT NULL AND {chosen}"
        query = _grouping(
            rows, chosen, TIME_OR_ARRIVAL, "message_id", {"value": "j.value"}, step_s, _DECLARED
        )
        for row in db.execute(query, values):
            yield Step(row[:4], row[5], row[6], row[7], {row[12]: row[8:12]})


def health_steps(
    db: sqlite3.Connection, chosen: str, values: Mapping[str, Any], step_s: int
) -> Iterator[Step]:
    query = _grouping("health_log r", chosen, "r.received_at", "id", _OF_HEALTH, step_s)
    return _steps(db.execute(query, values), _OF_HEALTH)


def is_due(db: sqlite3.Connection) -> bool:
    (nodes,) = db.execute("SELECT count(*) FROM nodes").fetchone()
    return sum(tail.end(db)) - sum(tail.cursor(db)) > max(
        _LEAST_TAIL_ROWS, _TAIL_ROWS_A_NODE * nodes
    )


def catch_up(db: sqlite3.Connection) -> None:
    """Up to the present end of the logs. Rows are read without the write lock."""
    end, tell = tail.end(db), progress_log("summarising the store: %d%%")
    while (cursor := tail.cursor(db)) != (upto := _next_place(cursor, end)):
        _advance(db, cursor, upto)
        tell(100 * sum(upto) // sum(end))


def _next_place(cursor: tail.Place, end: tail.Place) -> tail.Place:
    pairs = zip(cursor, end, strict=True)
    return tail.Place(*(max(at, min(at + _MOST_ROWS_AT_ONCE, last)) for at, last in pairs))


def _advance(db: sqlite3.Connection, cursor: tail.Place, upto: tail.Place) -> None:
    between, finest_s = "r.{0} > :after AND r.{0} <= :upto".format, STEPS_S[0]
    messages, health = ({"after": a, "upto": b} for a, b in zip(cursor, upto, strict=True))
    steps = list(reading_steps(db, between("message_id"), messages, finest_s, final=True))
    hours = _hours(steps)
    _stage(db, [*steps, *health_steps(db, between("id"), health, finest_s)])
    boots = tail.changed_boots(db, upto)
    with db:
        db.execute("BEGIN IMMEDIATE")
        if tail.cursor(db) != cursor:  # another connection has done it meanwhile
            return
        db.execute(_MERGE)
        db.executemany(_HOURS, hours)
        db.executemany(_BOOTS, [boot[:6] for boot in boots])
        db.executemany(
            _NODES, [(b.more_stored, b.more_taken, b.last_message, b.node) for b in boots]
        )
        db.execute("UPDATE cursors SET (message, health) = (?, ?) WHERE name = 'summaries'", upto)


def _hours(steps: Iterable[Step]) -> list[tuple[int, int, int]]:
    ids: dict[int, list[int]] = {}
    for step in steps:
        ids.setdefault(step.slot * STEPS_S[0] // 3600, []).extend((step.first_id, step.last_id))
    return [(hour, min(found), max(found)) for hour, found in ids.items()]


def _stage(db: sqlite3.Connection, steps: list[Step]) -> None:
    """Into a table of this connection's own, from which one quick statement takes them."""
    ids = _series_ids(db, {(*step.source, name) for step in steps for name in step.summaries})
    staged: dict[tuple[int, int, int], Summary] = {}
    for step in steps:
        slots = [(step_s, step.slot * STEPS_S[0] // step_s) for step_s in STEPS_S]
        for name, summary in step.summaries.items():
            series = ids[(*step.source, name)]
            for step_s, slot in slots:
                key = step_s, slot, series
                staged[key] = merged(staged.get(key), summary)
    db.execute(_STAGING)
    with db:
        db.execute("BEGIN")
        db.execute("DELETE FROM staged")
        rows = [key + summary for key, summary in sorted(staged.items())]
        db.executemany("INSERT INTO staged VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _series_ids(db: sqlite3.Connection, wanted: set[tuple[str, ...]]) -> dict[tuple[str, ...], int]:
    query = f"SELECT id, {_SERIES} FROM series"
    if new := wanted - (ids := {row[1:]: row[0] for row in db.execute(query)}).keys():
        with db:
            db.execute("BEGIN IMMEDIATE")
            db.executemany(
                f"INSERT OR IGNORE INTO series ({_SERIES}) VALUES (?,?,?,?,?)", sorted(new)
            )
        return _series_ids(db, wanted)
    return ids


def _grouping(
    rows: str,
    chosen: str,
    at: str,
    row_id: str,
    quantities: Mapping[str, str],
    step_s: int,
    series: str = "NULL",
) -> str:
    step_us = step_s * 10**6
    named = ", ".join(f"{source} AS {name}" for name, source in quantities.items())
    sums = ", ".join(f"count({q}), min({q}), total({q}), max({q})" for q in quantities)
    about = "ifnull(CAST(json_extract(b.about, '$.{}') AS TEXT), '')".format
    # SQLite's division rounds towards zero, and a clock may be set before 1970. The LIMIT keeps
    # each quantity from being computed once for each of its four sums.
    return f"""
    SELECT b.node, b.profile, {about("runtime")}, {about("sensor")}, g.* FROM (
        SELECT boot_id, slot, min(id), max(id), {sums}, series FROM (
            SELECT r.boot_id, r.{row_id} AS id, {named}, {series} AS series,
                ({at} - ({at} < 0) * {step_us - 1}) / {step_us} AS slot
            FROM {rows} WHERE {chosen} LIMIT -1
        ) GROUP BY boot_id, slot, series
    ) g CROSS JOIN boot_log b ON b.id = g.boot_id"""


def _steps(rows: sqlite3.Cursor, quantities: Iterable[str]) -> Iterator[Step]:
    places = [(name, 8 + 4 * index) for index, name in enumerate(quantities)]
    for row in rows:
        summaries = {name: row[at : at + 4] for name, at in places if row[at]}
        yield Step(row[:4], row[5], row[6], row[7], summaries)
