"""Deletes what has outlived `store.retention_days`, beside a running observer.

Rows are found without the write lock, and deleted a few at a time, so that an ACK waits for one
small transaction at most. SQLite reuses the freed pages, which keeps the file level.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from . import cursors, summaries, tail

_HOUR_US = 3_600_000_000
_DAY_US = 24 * _HOUR_US
_LONGEST_STEP_US = 2 * _DAY_US  # twice the longest interval between readings
_ROWS_AT_ONCE = 200

# A boot's last message, and those that overlap it, hold the readings that the node may send again.
# They are how the store knows a duplicate.
_MESSAGES = """
SELECT m.id, m.boot_id, m.added, m.run_id, b.trial_id IS NOT NULL,
    m.first_seq + m.readings > last.first_seq
FROM message_log m CROSS JOIN boot_log b ON b.id = m.boot_id
LEFT JOIN message_log last ON last.id = b.last_message
WHERE m.id > ? AND m.id <= ? ORDER BY m.id LIMIT ?
"""
# Each boot keeps its last report, which says what it still held.
_OLD_HEALTH = """
SELECT h.id, h.steady_ms < ?, b.trial_id IS NULL AND h.id != b.last_health
FROM health_log h CROSS JOIN boot_log b ON b.id = h.boot_id
WHERE h.id > ? AND h.id <= (SELECT min(health) FROM cursors) ORDER BY h.id LIMIT ?
"""
_FINISHED_BOOTS = """
SELECT id FROM boot_log b
WHERE trial_id IS NULL AND last_message <= :message
AND NOT EXISTS (SELECT 1 FROM health_log WHERE id = b.last_health AND steady_ms >= :steady_ms)
AND EXISTS (
    SELECT 1 FROM boot_log later WHERE (later.boot, later.reuse) > (b.boot, b.reuse)
    AND later.id > b.id
    AND (later.node, later.generation, later.profile) = (b.node, b.generation, b.profile)
)
ORDER BY id
"""
# A boot that has been heard since it was chosen stays.
_TAKE_BOOT = """
DELETE FROM boot_log WHERE id = :boot AND id NOT IN (SELECT boot_id FROM nodes WHERE name = node)
AND NOT EXISTS (SELECT 1 FROM message_log WHERE id > :message AND boot_id = :boot)
AND NOT EXISTS (SELECT 1 FROM health_log WHERE id > :health AND boot_id = :boot)
RETURNING node, stored, taken, last_health
"""
# It takes the id of the first boot that it replaces, so that it is never a node's newest.
_ADD_EXPIRED = """
INSERT INTO boot_log (id, node, generation, boot, profile, stored, taken)
VALUES (?, ?, 0, 0, 'expired', ?, ?)
ON CONFLICT DO UPDATE SET stored = stored + excluded.stored, taken = taken + excluded.taken
"""
_DELETE_SUMMARIES = """
DELETE FROM summaries WHERE step_s = :step_s
AND slot = (SELECT min(slot) FROM summaries WHERE step_s = :step_s) AND slot < :slot
"""
_DELETE_HOURS = """
DELETE FROM hours WHERE hour < ?
AND NOT EXISTS (SELECT 1 FROM message_log WHERE id BETWEEN first_message AND last_message)
"""


class _Horizon(NamedTuple):
    """The newest message that is old enough to go."""

    message: int
    at: int
    run: int
    steady_ms: int


def prune(db: sqlite3.Connection, days: int, now: int) -> Iterator[int]:
    """Yields between transactions, with the readings deleted. The caller may pause or stop there.

    Experiments and the `generations` table, which refuses replays, are never touched.
    """
    horizon = _horizon(db, days * _DAY_US, now)
    if not horizon:
        return
    summaries.catch_up(db)
    (followed,) = db.execute("SELECT min(message) FROM cursors").fetchone()
    horizon = horizon._replace(message=min(horizon.message, followed))
    still_needed: defaultdict[int, list[int]] = defaultdict(list)  # messages, by boot
    runs_in_use: set[int] = set()
    after = 0
    while rows := db.execute(_MESSAGES, (after, horizon.message, _ROWS_AT_ONCE)).fetchall():
        to_delete, size = [], 0
        for after, boot, count, run, in_trial, may_return in rows:
            if in_trial or may_return:
                runs_in_use.add(run)
                if not in_trial:
                    still_needed[boot].append(after)
                continue
            to_delete.append(after)
            if (size := size + max(count, 1)) >= _ROWS_AT_ONCE:
                break
        with db:
            db.execute("BEGIN IMMEDIATE")
            deleted = _delete_messages(db, to_delete)
        yield deleted
    yield from _thin_health(db, horizon)
    for (boot,) in db.execute(_FINISHED_BOOTS, horizon._asdict()).fetchall():
        yield _fold(db, boot, still_needed[boot])
    yield from _thin_summaries(db, horizon.at)
    for (run,) in db.execute("SELECT id FROM runs WHERE id < ?", (horizon.run,)).fetchall():
        if run not in runs_in_use:
            db.execute("DELETE FROM runs WHERE id = ?", (run,))
            yield 0


def held_back_by(db: sqlite3.Connection, days: int, now: int) -> list[str]:
    """The outputs that have yet to get readings which are old enough to go."""
    horizon = _horizon(db, days * _DAY_US, now)
    return [name for name, at in cursors.positions(db).items() if horizon and at < horizon.message]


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
    query = """SELECT id, received_at, run_id, steady_ms FROM message_log
        WHERE id <= ? ORDER BY id DESC LIMIT 1"""
    if not (row := db.execute(query, (tail.END,)).fetchone()):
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


def _delete_messages(db: sqlite3.Connection, messages: list[int]) -> int:
    """Returns how many readings went with them."""
    chosen = f"IN ({', '.join(map(str, messages))})"
    db.execute(f"DELETE FROM batch_log WHERE message_id {chosen}")
    return sum(
        n for (n,) in db.execute(f"DELETE FROM message_log WHERE id {chosen} RETURNING added")
    )


def _thin_health(db: sqlite3.Connection, horizon: _Horizon) -> Iterator[int]:
    after = 0
    while True:
        rows = db.execute(_OLD_HEALTH, (horizon.steady_ms, after, _ROWS_AT_ONCE)).fetchall()
        if not any(is_old for _, is_old, _ in rows):
            return
        after = rows[-1][0]
        if chosen := ", ".join(str(report) for report, is_old, free in rows if is_old and free):
            db.execute(f"DELETE FROM health_log WHERE id IN ({chosen})")
        yield 0


def _thin_summaries(db: sqlite3.Connection, before: int) -> Iterator[int]:
    for step_s in summaries.STEPS_S:
        while db.execute(
            _DELETE_SUMMARIES, {"step_s": step_s, "slot": before // 10**6 // step_s}
        ).rowcount:
            yield 0
    db.execute(_DELETE_HOURS, (before // _HOUR_US,))


def _fold(db: sqlite3.Connection, boot: int, messages: list[int]) -> int:
    """Moves a boot's counts into its node's one boot of profile 'expired', and deletes the rest."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        values = {"boot": boot} | tail.cursor(db)._asdict()
        for node, stored, taken, last_health in db.execute(_TAKE_BOOT, values).fetchall():
            db.execute("DELETE FROM health_log WHERE id = ?", (last_health,))
            db.execute(_ADD_EXPIRED, (boot, node, stored, taken))
            return _delete_messages(db, messages)
    return 0
