"""Small questions about a node's newest readings, for the outputs and the commands."""

import sqlite3
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from .about import description
from .database import named_rows
from .rows import NAMED_VALUES, SETTINGS

_LAST_TIMES = """
SELECT seq, taken_at FROM readings WHERE boot_id = (SELECT boot_id FROM messages WHERE id = ?)
ORDER BY seq DESC LIMIT 4
"""
_SUITE = f"""
SELECT {", ".join(SETTINGS)} FROM messages m JOIN setups s ON s.id = setup_id WHERE m.id = ?
"""
# The newest frames lack their timings, which travel in the next.
_DELAYS = """
SELECT m.round_us - m.hold_us AS round_trip_us, m.transport_us, m.transport_bound_us
FROM messages last CROSS JOIN readings r JOIN messages m ON m.id = r.message_id
WHERE last.id = ? AND r.boot_id = last.boot_id AND m.transport_us IS NOT NULL
    AND r.seq BETWEEN last.first_seq - 256 AND last.first_seq
ORDER BY r.seq DESC LIMIT 1
"""
# A frame that is sent again adds a message and no reading, so `first` is the one that brought it.
_SEALED_READINGS = f"""
SELECT b.node, b.last_message AS message, r.taken_at, first.received_at, {NAMED_VALUES}
FROM boots b
CROSS JOIN messages last ON last.id = b.last_message
CROSS JOIN readings r ON r.boot_id = b.id AND r.seq = last.first_seq + last.readings - 1
CROSS JOIN messages first ON first.id = r.message_id
WHERE b.profile = 'sealed' AND b.last_message > ? AND r.taken_at IS NOT NULL
ORDER BY b.last_message
"""
_SEALED_DESCRIPTIONS = """
SELECT node, about, max(id) FROM boots WHERE profile = 'sealed' AND about IS NOT NULL GROUP BY node
"""
_BOOTS = "SELECT id, profile FROM boots WHERE node = ? ORDER BY id DESC LIMIT 8"
# With max(), SQLite takes the other columns from the row that has the maximum.
_MESSAGES = f"""
SELECT m.received_at, m.frame_bytes, count(*) AS readings, max(r.seq) AS seq, {NAMED_VALUES}
FROM (SELECT * FROM readings WHERE boot_id = ? ORDER BY seq DESC LIMIT 600) r
JOIN messages m ON m.id = r.message_id WHERE m.received_at > ? GROUP BY m.id
"""
_REJECTIONS = """
SELECT cause, sum(frames) AS frames, max(last_at) AS last_at, node
FROM rejections GROUP BY cause ORDER BY 2 DESC
"""
_FIRST_VALUES = f"""
SELECT {NAMED_VALUES} FROM readings r JOIN boots b ON b.id = boot_id
WHERE node = ? AND generation = ? ORDER BY boot, seq LIMIT 1
"""


class Reading(NamedTuple):
    taken_at: int
    received_at: int
    temperature_c: float | None
    humidity_pct: float | None
    pressure_hpa: float | None


def gaps_s(db: sqlite3.Connection, message: int | None) -> list[float]:
    """The times from one reading to the next, up to three, at the end of that message's boot."""
    times = [(seq, at) for seq, at in db.execute(_LAST_TIMES, (message,)) if at is not None]
    return [(at - earlier_at) / (n - m) / 1e6 for (n, at), (m, earlier_at) in pairwise(times)]


def suite_and_delays(db: sqlite3.Connection, message: int | None) -> dict[str, Any]:
    """What is known of that message's settings, and of the delays up to it."""
    suite, delays = (next(named_rows(db, query, (message,)), {}) for query in (_SUITE, _DELAYS))
    return suite | delays


def sealed_readings(db: sqlite3.Connection, after_message: int) -> list[tuple[str, int, Reading]]:
    """The node, last message and newest reading of each sealed boot that was heard since."""
    rows = named_rows(db, _SEALED_READINGS, (after_message,))
    return [(row.pop("node"), row.pop("message"), Reading(**row)) for row in rows]


def sealed_descriptions(db: sqlite3.Connection) -> dict[str, str | None]:
    return {node: description(about) for node, about, _ in db.execute(_SEALED_DESCRIPTIONS)}


def messages(db: sqlite3.Connection, node: str, since: int) -> Iterator[dict[str, Any]]:
    """Each with the values of its newest reading."""
    for boot, profile in db.execute(_BOOTS, (node,)).fetchall():
        for message in named_rows(db, _MESSAGES, (boot, since)):
            yield message | {"profile": profile}


def rejections(db: sqlite3.Connection) -> Iterator[dict[str, Any]]:
    """By cause, the commonest first. `node` is the last that it happened to."""
    return named_rows(db, _REJECTIONS)


def first_values(db: sqlite3.Connection, node: str, generation: int) -> dict[str, Any] | None:
    return next(named_rows(db, _FIRST_VALUES, (node, generation)), None)


def last_message(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT ifnull(max(id), 0) FROM messages").fetchone()[0])


def has_heard(db: sqlite3.Connection, node: str) -> bool:
    return bool(db.execute("SELECT 1 FROM boots WHERE node = ?", (node,)).fetchone())
