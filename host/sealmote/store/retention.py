"""Deletes what has outlived `store.retention_days`, beside a running observer.

Rows are found without the write lock, and deleted a few at a time, so that an ACK waits for one
small transaction at most. SQLite reuses the freed pages, which keeps the file level.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

_HOUR_US = 3_600_000_000
_DAY_US = 24 * _HOUR_US
_LONGEST_STEP_US = 2 * _DAY_US  # twice the longest interval between readings
_ROWS_AT_ONCE = 200

# A boot's last message, and those that overlap it, hold the readings that the node may send again.
# They are how the store knows a duplicate, and how far the boot came.
_MESSAGES = """
SELECT m.id, m.boot_id, m.first_seq, m.readings, m.run_id, b.trial_id IS NOT NULL,
    m.first_seq + m.readings > last.first_seq
FROM messages m CROSS JOIN boots b ON b.id = m.boot_id
LEFT JOIN messages last ON last.id = b.last_message
WHERE m.id > ? AND m.id <= ? ORDER BY m.id LIMIT ?
"""
_DELETE_READINGS = """
DELETE FROM readings
WHERE message_id = :id AND boot_id = :boot AND seq >= :first AND seq < :first + :count
"""
_OLD_HEALTH = """
SELECT max(received_at) FROM (
    SELECT received_at FROM health WHERE boot_id = :boot
    AND received_at < min(:at, (SELECT max(received_at) FROM health WHERE boot_id = :boot))
    ORDER BY received_at LIMIT :rows
)
"""
_FINISHED_BOOTS = """
SELECT id FROM boots b
WHERE trial_id IS NULL AND coalesce(last_message, 0) <= :message
AND NOT EXISTS (SELECT 1 FROM health WHERE boot_id = b.id AND received_at >= :at)
AND EXISTS (
    SELECT 1 FROM boots later WHERE later.boot > b.boot AND later.id > b.id
    AND (later.node, later.generation, later.profile) = (b.node, b.generation, b.profile)
)
ORDER BY id
"""
_COUNTS = """
SELECT node, stored, max(
    coalesce((SELECT max(seq) + 1 FROM readings WHERE boot_id = b.id), 0),
    coalesce((SELECT taken FROM health WHERE boot_id = b.id ORDER BY received_at DESC LIMIT 1), 0)
) FROM boots b WHERE id = ?
"""


class _Horizon(NamedTuple):
    """The newest message that is old enough to go."""

    message: int
    at: int
    run: int


def prune(db: sqlite3.Connection, days: int, now: int) -> Iterator[int]:
    """Yields between transactions, with the readings deleted. The caller may pause or stop there.

    Experiments and the `generations` table, which refuses replays, are never touched.
    """
    # No waiting for the disk under the lock: a deletion that a power cut undoes is done again.
    db.execute("PRAGMA synchronous = NORMAL")
    horizon = _horizon(db, days * _DAY_US, now)
    if not horizon:
        return
    still_needed: defaultdict[int, list[int]] = defaultdict(list)  # messages, by boot
    runs_in_use: set[int] = set()
    after = 0
    while rows := db.execute(_MESSAGES, (after, horizon.message, _ROWS_AT_ONCE)).fetchall():
        to_delete, size = [], 0
        for after, boot, first, count, run, in_trial, may_return in rows:
            if in_trial or may_return:
                runs_in_use.add(run)
                if not in_trial:
                    still_needed[boot].append(after)
                continue
            to_delete.append({"id": after, "boot": boot, "first": first, "count": count})
            if (size := size + count) >= _ROWS_AT_ONCE:
                break
        yield _delete_messages(db, to_delete) if to_delete else 0
    yield from _thin_health(db, horizon)
    for (boot,) in db.execute(_FINISHED_BOOTS, horizon._asdict()).fetchall():
        yield _fold(db, boot, still_needed[boot])
    for (run,) in db.execute("SELECT id FROM runs WHERE id < ?", (horizon.run,)).fetchall():
        if run not in runs_in_use:
            db.execute("DELETE FROM runs WHERE id = ?", (run,))
            yield 0


def _horizon(db: sqlite3.Connection, span_us: int, now: int) -> _Horizon | None:
    """The clock and the store must agree on an age, for two messages running."""
    was_old = False
    for age_us, message in _ages(db):
        is_old = age_us >= span_us and now - message.at >= span_us
        if is_old and was_old:
            return message
        was_old = is_old
    return None


def _ages(db: sqlite3.Connection) -> Iterator[tuple[int, _Horizon]]:
    """Messages about an hour apart, newest first, each with the time that the store has run since.

    A long step between two neighbours is a jump of the clock or a stoppage, and counts as nothing.
    """
    query = "SELECT id, received_at, run_id FROM messages WHERE id <= ? ORDER BY id DESC LIMIT 1"
    if not (row := db.execute(query, (2**63 - 1,)).fetchone()):
        return
    later, age_us, stride = _Horizon(*row), 0, 1
    while (row := db.execute(query, (later.message - stride,)).fetchone()) or stride > 1:
        step_us = later.at - row[1] if row else 0
        if stride > 1 and (not row or abs(step_us) > _HOUR_US):
            stride //= 2
            continue
        later = _Horizon(*row)
        age_us += step_us if abs(step_us) <= _LONGEST_STEP_US else 0
        yield age_us, later
        if abs(step_us) < _HOUR_US // 2:
            stride *= 2


def _delete_messages(db: sqlite3.Connection, messages: list[dict[str, int]]) -> int:
    with db:
        db.execute("BEGIN IMMEDIATE")
        deleted = db.executemany(_DELETE_READINGS, messages).rowcount
        db.executemany("DELETE FROM messages WHERE id = :id", messages)
    return deleted


def _thin_health(db: sqlite3.Connection, horizon: _Horizon) -> Iterator[int]:
    """Each boot keeps its last report, which has its count of readings taken."""
    for (boot,) in db.execute("SELECT id FROM boots WHERE trial_id IS NULL").fetchall():
        bounds = {"boot": boot, "at": horizon.at, "rows": _ROWS_AT_ONCE}
        while (last := db.execute(_OLD_HEALTH, bounds).fetchone()[0]) is not None:
            db.execute("DELETE FROM health WHERE boot_id = ? AND received_at <= ?", (boot, last))
            yield 0


def _fold(db: sqlite3.Connection, boot: int, messages: list[int]) -> int:
    """Moves a boot's counts into its node's one boot of profile 'expired', and deletes the rest."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        node, stored, taken = db.execute(_COUNTS, (boot,)).fetchone()
        deleted = db.execute("DELETE FROM readings WHERE boot_id = ?", (boot,)).rowcount
        db.executemany("DELETE FROM messages WHERE id = ?", [(each,) for each in messages])
        db.execute("DELETE FROM health WHERE boot_id = ?", (boot,))
        db.execute("DELETE FROM boots WHERE id = ?", (boot,))
        # It takes the id of the first boot that it replaces, so that it is never a node's newest.
        ((total,),) = db.execute(
            "INSERT INTO boots (id, node, generation, boot, profile, stored)"
            " VALUES (?, ?, 0, 0, 'expired', ?) ON CONFLICT (node, generation, boot, profile)"
            " DO UPDATE SET stored = stored + excluded.stored RETURNING id",
            (boot, node, stored),
        ).fetchall()
        db.execute(
            "INSERT INTO health (boot_id, received_at, taken, dropped, held) VALUES (?, 0, ?, 0, 0)"
            " ON CONFLICT (boot_id, received_at) DO UPDATE SET taken = taken + excluded.taken",
            (total, taken),
        )
    return deleted
