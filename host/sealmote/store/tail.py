"""The end of the logs, beyond the summaries' cursor, and the way back from it for one node."""

import sqlite3
from typing import NamedTuple

END = 2**63 - 1


class Place(NamedTuple):
    """An id in each log."""

    message: int
    health: int


class BootCounts(NamedTuple):
    """A boot's columns with the tail added, and what that added to two of them."""

    stored: int
    next_seq: int
    taken: int
    last_message: int
    last_health: int
    id: int
    node: str
    more_stored: int
    more_taken: int


_CHANGED_BOOTS = """
SELECT b.stored + n.added, max(b.next_seq, n.next_seq), max(b.taken, n.next_seq, n.taken),
    max(b.last_message, n.message), max(b.last_health, n.health), b.id, b.node,
    n.added, max(b.taken, n.next_seq, n.taken) - b.taken
FROM (
    SELECT boot_id, sum(added) AS added, max(next_seq) AS next_seq, max(taken) AS taken,
        max(message) AS message, max(health) AS health
    FROM (
        SELECT boot_id, added, first_seq + readings AS next_seq, 0 AS taken, id AS message,
            0 AS health
        FROM message_log WHERE id > ?1 AND id <= ?3
        UNION ALL SELECT boot_id, 0, 0, taken, 0, id FROM health_log WHERE id > ?2 AND id <= ?4
    ) GROUP BY boot_id
) n CROSS JOIN boot_log b ON b.id = n.boot_id
"""
_LAST_MESSAGES = """
SELECT name, last_message FROM nodes
UNION ALL SELECT b.node, n.id FROM (
    SELECT boot_id, max(id) AS id FROM message_log WHERE id > ? GROUP BY boot_id
) n CROSS JOIN boot_log b ON b.id = n.boot_id
ORDER BY 2
"""


def chain(further: str) -> str:
    """Opens a query with `chain`: at most :most ids of one node's messages, from :head backwards.

    It goes on for as long as `further` holds of the message `m`, and ends at a deleted one.
    """
    return f"""WITH RECURSIVE chain (id) AS (
        SELECT :head UNION ALL
        SELECT m.previous FROM chain c CROSS JOIN message_log m ON m.id = c.id WHERE {further}
        LIMIT :most
    )"""


def cursor(db: sqlite3.Connection) -> Place:
    return Place(
        *db.execute("SELECT message, health FROM cursors WHERE name = 'summaries'").fetchone()
    )


def end(db: sqlite3.Connection) -> Place:
    newest = "ifnull((SELECT max(id) FROM {}_log), 0)".format
    return Place(*db.execute(f"SELECT {newest('message')}, {newest('health')}").fetchone())


def changed_boots(db: sqlite3.Connection, upto: tuple[int, int] = (END, END)) -> list[BootCounts]:
    return list(map(BootCounts._make, db.execute(_CHANGED_BOOTS, (*cursor(db), *upto))))


def last_messages(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute(_LAST_MESSAGES, (cursor(db).message,)))


def last_message_of(db: sqlite3.Connection, node: str) -> int:
    query = """SELECT coalesce((
        SELECT m.id FROM message_log m CROSS JOIN boot_log b ON b.id = m.boot_id
        WHERE m.id > ?2 AND b.node = ?1 ORDER BY m.id DESC LIMIT 1
    ), (SELECT last_message FROM nodes WHERE name = ?1), 0)"""
    return int(db.execute(query, (node, cursor(db).message)).fetchone()[0])
