"""Orders on their way to nodes. Commands and outputs add them, and the observer does the rest."""

import os
import sqlite3
from typing import NamedTuple

from ..support.clocks import stopwatch_us, wall_clock_us
from .database import into
from .values import Value

# Each follows the order's name and value.
STATES = {
    "waiting": "is waiting for the node's next contact",
    "sent": "is on its way",
    "done": "is done",
    "failed": "reached the node, and the app's function failed",
    "expired": "expired before the node asked for it",
    "unconfirmed": "was sent, and the node never confirmed it",
    "replaced": "was replaced by a later order",
    "cancelled": "was cancelled by a restart, or by a change of the node",
}
_IS_OPEN = "state IN ('waiting', 'sent')"
_KEPT_A_NODE = 100


class Order(NamedTuple):
    id: int
    token: bytes
    node: str
    kind: str
    name: str
    unit: str | None
    value: float | None
    queued_at: int
    left_ms: int
    state: str
    sent_at: int | None
    carried_by: bytes | None

    @property
    def is_open(self) -> bool:
        return self.state in ("waiting", "sent")

    def __str__(self) -> str:
        return f"{self.name} {Value(self.kind, self.name, self.unit).in_words(self.value)}"


# An order has run out when its time has, whether or not an observer is there to write that down.
_RUN_OUT = "iif(state = 'sent', 'unconfirmed', 'expired')"
# By whichever clock has gone further: the stopwatch stands still while a computer is suspended.
_LEFT_MS = "(expires_stopwatch_us - max(:stopwatch, :wall - booted_at)) / 1000"
_SELECT = f"""
SELECT id, token, node, kind, name, unit, value, queued_at, {_LEFT_MS},
    iif({_IS_OPEN} AND {_LEFT_MS} <= 0, {_RUN_OUT}, state), sent_at, carried_by
FROM orders WHERE
"""
_THIN = f"""
DELETE FROM orders WHERE node = ?1 AND NOT {_IS_OPEN}
AND id < (SELECT id FROM orders WHERE node = ?1 ORDER BY id DESC LIMIT 1 OFFSET {_KEPT_A_NODE})
"""


def add(db: sqlite3.Connection, node: str, what: Value, value: float | None, life_s: float) -> int:
    """Within a transaction. It takes the place of an open order for the same switch or number."""
    if what.kind != "button":
        query = f"UPDATE orders SET state = 'replaced' WHERE node = ? AND name = ? AND {_IS_OPEN}"
        db.execute(query, (node, what.name))
    db.execute(_THIN, (node,))
    expires_us = stopwatch_us() + round(1e6 * life_s)
    row: dict[str, object] = {
        "token": os.urandom(8),
        "node": node,
        "kind": what.kind,
        "name": what.name,
    }
    row |= {"unit": what.unit, "value": value, "expires_stopwatch_us": expires_us}
    row |= {"queued_at": wall_clock_us(), "booted_at": wall_clock_us() - stopwatch_us()}
    return db.execute(f"INSERT {into('orders', *row)}", list(row.values())).lastrowid or 0


def one(db: sqlite3.Connection, order_id: int) -> Order:
    return _select(db, "id = :key", order_id)[0]


def latest(db: sqlite3.Connection, node: str) -> list[Order]:
    """Newest first."""
    return _select(db, "node = :key ORDER BY id DESC LIMIT 32", node)


def unsettled(db: sqlite3.Connection) -> list[Order]:
    """Those that are open, and those that have run out since the observer looked. Oldest first."""
    return _select(db, f"{_IS_OPEN} ORDER BY id", None)


def cancel_all(db: sqlite3.Connection, node: str) -> None:
    db.execute(f"UPDATE orders SET state = 'cancelled' WHERE node = ? AND {_IS_OPEN}", (node,))


def _select(db: sqlite3.Connection, condition: str, key: object) -> list[Order]:
    values = {"key": key, "stopwatch": stopwatch_us(), "wall": wall_clock_us()}
    return list(map(Order._make, db.execute(_SELECT + condition, values)))


class OrderWriter:
    """The observer's part."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # A store that was put back from a backup may hold a press that has been carried out.
        # And if the computer has restarted or its clock was set, no order's age is known.
        db.execute(
            "UPDATE orders SET state = iif(state = 'sent', 'unconfirmed', 'cancelled')"
            f" WHERE {_IS_OPEN} AND (kind = 'button' OR queued_at > ? OR abs(booted_at - ?) > 2e6)",
            (wall_clock_us(), wall_clock_us() - stopwatch_us()),
        )

    def settle(self, order: Order, state: str) -> None:
        query = f"UPDATE orders SET state = ? WHERE id = ? AND {_IS_OPEN}"
        self._db.execute(query, (state, order.id))

    def note_sent(self, order: Order, ack: bytes) -> None:
        query = "UPDATE orders SET (state, sent_at, carried_by) = ('sent', ?, ?) WHERE id = ?"
        self._db.execute(query, (wall_clock_us(), ack, order.id))

    def note_outcome(self, node: str, token: bytes, has_failed: bool) -> None:
        """It stands even when it comes late."""
        query = "UPDATE orders SET state = ? WHERE node = ? AND token = ?"
        self._db.execute(query, ("failed" if has_failed else "done", node, token))
