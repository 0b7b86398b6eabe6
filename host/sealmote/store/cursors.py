"""How far each output has followed the store, and what it asks in order to go on."""

import json
import sqlite3
from collections.abc import Collection
from typing import Any, NamedTuple

from . import tail
from .rows import COLUMNS

# The columns that a node's next frame fills in.
LATE = ("encrypt_us", "transport_us", "transport_bound_us", "round_trip_us", "hold_us")
_LATE = ", ".join(next(c.source for c in COLUMNS if c.name == name) for name in LATE)
_OF_OUTPUTS = "FROM cursors WHERE name != 'summaries'"


class Lag(NamedTuple):
    messages: int
    since: int | None  # when the oldest of them arrived


def positions(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute(f"SELECT name, message {_OF_OUTPUTS}"))


def keep_only(db: sqlite3.Connection, outputs: Collection[str]) -> None:
    """A new one begins at the start. None needs the nodes' reports of health."""
    for name in positions(db).keys() - outputs:
        db.execute("DELETE FROM cursors WHERE name = ?", (name,))
    for name in outputs:
        db.execute("INSERT OR IGNORE INTO cursors VALUES (?, 0, ?)", (name, tail.END))


def save(db: sqlite3.Connection, output: str, message: int) -> None:
    db.execute("UPDATE cursors SET message = ? WHERE name = ?", (message, output))


def lags(db: sqlite3.Connection) -> dict[str, Lag]:
    end, found = tail.end(db).message, {}
    for name, message in positions(db).items():
        first = next_message(db, message)
        found[name] = Lag(end - first[0] + 1, first[1]) if first else Lag(0, None)
    return found


def next_message(db: sqlite3.Connection, after: int) -> tuple[int, int] | None:
    """The first that brought a reading: its id, and when it arrived."""
    query = "SELECT id, received_at FROM message_log WHERE id > ? AND added ORDER BY id LIMIT 1"
    found: tuple[int, int] | None = db.execute(query, (after,)).fetchone()
    return found


def received_at(db: sqlite3.Connection, message: int) -> int | None:
    row = db.execute("SELECT received_at FROM message_log WHERE id = ?", (message,)).fetchone()
    return int(row[0]) if row else None


def page_end(db: sqlite3.Connection, after: int, readings: int) -> int:
    """The message by which so many more readings have come, or else the last."""
    query = "SELECT id, added FROM message_log WHERE id > ? ORDER BY id LIMIT ?"
    last = after
    for message, added in db.execute(query, (after, readings)).fetchall():
        last, readings = message, readings - added
        if readings <= 0:
            break
    return last


def newest_by_node(db: sqlite3.Connection, upto: int) -> set[int]:
    """Each node's last message up to that one. Only those can still be given their delays."""
    query = "SELECT previous FROM message_log WHERE id > ?1 AND previous BETWEEN 1 AND ?1"
    followed = {message for (message,) in db.execute(query, (upto,))}
    return followed | {last for last in tail.last_messages(db).values() if 0 < last <= upto}


def delays(db: sqlite3.Connection, messages: Collection[int]) -> list[tuple[Any, ...]]:
    """Each one's id, and then LATE."""
    query = f"SELECT r.id, {_LATE} FROM json_each(?) j CROSS JOIN message_log r ON r.id = j.value"
    return db.execute(query, (json.dumps(list(messages)),)).fetchall()


def trial_states(db: sqlite3.Connection) -> set[tuple[int, bool, int]]:
    """Of each that has begun: its id, whether it is done, and when its warm-up ended."""
    query = "SELECT id, state, started_at + 1000 * warmup_ms FROM trials WHERE started_at NOT NULL"
    return {(trial, state == "done", at) for trial, state, at in db.execute(query)}
