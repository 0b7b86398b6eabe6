"""Small questions about a node's newest readings, for the outputs and the commands."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from . import tail, values
from .database import named_rows
from .rows import SENSOR_FAULT, SETTINGS, SOUND_VALUES

# Enough to pass a few that were sent again, and so brought no reading.
_REPEATED_MESSAGES = 4
_ON_SCREEN_MESSAGES = 600
_OF_CHAIN = "chain c CROSS JOIN reading_log r ON r.message_id = c.id"
_NEWEST = f"""{tail.chain("true")}
SELECT r.boot_id, r.seq, b.profile = 'sealed', r.steady_ms, r.received_at - r.taken_at,
    {SENSOR_FAULT}, {SOUND_VALUES}, r.declared
FROM {_OF_CHAIN} CROSS JOIN boot_log b ON b.id = r.boot_id
ORDER BY c.id DESC, r.seq DESC LIMIT :readings
"""
_SUITE = f"""
SELECT {", ".join(SETTINGS)} FROM message_log m JOIN setups s ON s.id = setup_id WHERE m.id = :head
"""
# The newest frames lack their timings, which travel in the next.
_DELAYS = f"""{tail.chain("m.transport_us IS NULL")}
SELECT m.round_us - m.hold_us AS round_trip_us, m.transport_us, m.transport_bound_us
FROM chain c CROSS JOIN message_log m ON m.id = c.id WHERE m.transport_us IS NOT NULL
    AND m.boot_id = (SELECT boot_id FROM message_log WHERE id = :head)
"""
# With max(), SQLite takes the other columns from the row that has the maximum.
_MESSAGES = f"""{tail.chain("m.received_at > :since")}
SELECT r.received_at, r.frame_bytes, count(*) AS readings, max(r.seq) AS seq, {SOUND_VALUES},
    r.declared, b.profile
FROM {_OF_CHAIN} CROSS JOIN boot_log b ON b.id = r.boot_id
WHERE r.received_at > :since GROUP BY c.id
"""
_SEALED_SINCE = """
SELECT b.node, max(m.id) FROM message_log m CROSS JOIN boot_log b ON b.id = m.boot_id
WHERE m.id > ? AND b.profile = 'sealed' GROUP BY b.node
"""
_REJECTIONS = """
SELECT cause, sum(frames) AS frames, max(last_at) AS last_at, node
FROM rejections GROUP BY cause ORDER BY 2 DESC
"""
_FIRST_VALUES = f"""
SELECT {SOUND_VALUES}, r.declared FROM reading_log r CROSS JOIN boot_log b ON b.id = r.boot_id
WHERE node = ?1 AND generation = ?2 AND r.message_id >=
    (SELECT min(first_message) FROM boot_log WHERE node = ?1 AND generation = ?2)
ORDER BY r.message_id, r.seq LIMIT 1
"""


class Reading(NamedTuple):
    boot_id: int
    seq: int
    sealed: int
    arrived_ms: int  # by the store's steady clock
    age_us: int | None  # then
    sensor_fault: int  # and then the values are missing
    temperature_c: float | None
    humidity_pct: float | None
    pressure_hpa: float | None
    declared: str | None


def newest_readings(db: sqlite3.Connection, last_message: int, most: int = 4) -> list[Reading]:
    """Of that message's node, newest first."""
    messages = most + _REPEATED_MESSAGES
    rows = db.execute(_NEWEST, {"head": last_message, "most": messages, "readings": most})
    return list(map(Reading._make, rows))


def gaps_s(readings: Sequence[Reading], app: values.App | None) -> list[float]:
    """The times from one of those readings to the next, within the newest one's boot.

    An app takes readings off the schedule too, so its node's own word stands for them.
    """
    if app:
        return [app.interval_s] * 3
    times = [
        (each.seq, each.arrived_ms / 1e3 - each.age_us / 1e6)
        for each in readings
        if each.age_us is not None and each.boot_id == readings[0].boot_id
    ]
    return [(at - before) / (n - m) for (n, at), (m, before) in pairwise(times) if n != m]


def suite_and_delays(db: sqlite3.Connection, message: int) -> dict[str, Any]:
    """What is known of that message's settings, and of the delays up to it."""
    chain = {"head": message, "most": _ON_SCREEN_MESSAGES}
    return suite(db, message) | next(named_rows(db, _DELAYS, chain), {})


def suite(db: sqlite3.Connection, message: int) -> dict[str, Any]:
    return next(named_rows(db, _SUITE, {"head": message}), {})


def sealed_messages(db: sqlite3.Connection, after: int) -> dict[str, int]:
    """Each node's last since that one. From the very start, it gives their last of any profile."""
    return dict(db.execute(_SEALED_SINCE, (after,))) if after else tail.last_messages(db)


def sealed_descriptions(db: sqlite3.Connection) -> dict[str, str]:
    return dict(db.execute("SELECT name, sealed_about FROM nodes WHERE sealed_about IS NOT NULL"))


def messages(db: sqlite3.Connection, node: str, since: int) -> Iterator[dict[str, Any]]:
    """Each with the values of its newest reading."""
    chain = {"head": tail.last_message_of(db, node), "most": _ON_SCREEN_MESSAGES, "since": since}
    return named_rows(db, _MESSAGES, chain)


def rejections(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    """By cause, the commonest first. `node` is the last that it happened to."""
    return named_rows(db, _REJECTIONS)


def rejected_frames(
    db: sqlite3.Connection, node: str, since: int
) -> list[tuple[int, bytes, int, str]]:
    """Each is its time of arrival, its first bytes, its size and the cause."""
    query = "SELECT received_at, start, size, cause FROM rejected_frames WHERE node = ?"
    return [row for row in db.execute(query, (node,)) if row[0] > since]


def first_values(db: sqlite3.Connection, node: str, generation: int) -> dict[str, Any] | None:
    if found := next(named_rows(db, _FIRST_VALUES, (node, generation)), None):
        app, declared = values.apps(db).get(node), found.pop("declared")
        found |= values.named(app.layout if app else {}, declared)
    return found


def last_message(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT ifnull(max(id), 0) FROM message_log").fetchone()[0])


def has_heard(db: sqlite3.Connection, node: str) -> bool:
    return bool(db.execute("SELECT 1 FROM boot_log WHERE node = ?", (node,)).fetchone())
