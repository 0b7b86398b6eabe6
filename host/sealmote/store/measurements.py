"""What a report analyses. Messages come in one pass, a chunk at a time."""

import json
import sqlite3
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from ..support.errors import UserError
from . import experiments, latest
from .measured import Experiment, Gap, Group, Messages, Run, Source, Span, Window
from .trials import Cell

_CHUNK_ROWS = 50_000
_COUNTS = (
    *("received_at", "readings", "resend", "payload_bytes", "frame_bytes"),
    *("envelope_bytes", "ack_bytes", "ack_envelope_bytes", "handshake_bytes"),
)
_DELAYS = (
    *("node_key", "encrypt", "transport", "observer_key", "decrypt"),
    *("handshake", "transport_bound"),
)
# The keys of Messages
_COLUMNS = {name: f"m.{name}" for name in _COUNTS} | {name: f"m.{name}_us" for name in _DELAYS}
_COLUMNS["round_trip"] = "m.round_us - m.hold_us"
_SELECTED = ", ".join(_COLUMNS.values())
_TRIALS = "trials t JOIN whole_cells c ON c.id = t.cell_id AND c.experiment_id = :experiment"
_SUITE = "profile, transport, agreement, curve, cipher"
# Outside an experiment, a boot counts under its last setup. What a node's newest boot still holds
# may yet arrive. A classic node does not say how many readings it took.
_BOOT_COUNTS = """
SELECT b.node, m.setup_id, iif(b.profile = 'classic', NULL, max(
    m.first_seq + m.readings,
    coalesce(h.taken - iif(b.id IN (SELECT boot_id FROM nodes), h.held, 0), 0)
)), b.stored
FROM boots b JOIN messages m ON m.id = b.last_message
LEFT JOIN (SELECT boot_id, taken, held, max(id) FROM health_log GROUP BY boot_id) h
    ON h.boot_id = b.id
"""


def load(db: sqlite3.Connection, name: str | None) -> Source:
    """The named experiment, or else the newest, or else every message."""
    known = {name: each.id for name, each in experiments.by_name(db).items()}
    if name is not None and name not in known:
        choice = f"choose from {', '.join(known)}" if known else "it has run none"
        raise UserError(f"this home has no experiment named {name!r}; {choice}")
    if not known:
        return _whole_store(db)
    return _experiment(db, max(known.values()) if name is None else known[name])


def _experiment(db: sqlite3.Connection, experiment_id: int) -> Source:
    def rows(query: str) -> sqlite3.Cursor:
        return db.execute(query, {"experiment": experiment_id})

    name, seed, version, started_at, plan, commit = rows(
        "SELECT name, seed, version, started_at, plan, source_commit FROM experiments"
        " LEFT JOIN commits USING (id) WHERE id = :experiment"
    ).fetchone()
    states = dict(rows(f"SELECT state, count(*) FROM {_TRIALS} GROUP BY state"))
    experiment = Experiment(name, seed, version, started_at, json.loads(plan), states, commit)

    groups = {
        (row[0], row[1]): Group(row[0], row[1], *Cell.stored(row[2:]))
        for row in rows(
            f"SELECT DISTINCT node, c.id, {', '.join(Cell._fields)}"
            f" FROM {_TRIALS} ORDER BY node, c.id"
        )
    }
    done: dict[int, tuple[Group, int]] = {}
    stored = dict(rows("SELECT trial_id, sum(stored) FROM boots GROUP BY trial_id"))
    for trial, node, cell, block, length_ms, taken, start, ended_at in rows(
        "SELECT t.id, node, c.id, block, duration_ms - warmup_ms, taken,"
        f" t.started_at + warmup_ms * 1000, ended_at FROM {_TRIALS} WHERE state = 'done'"
    ):
        group = groups[node, cell]
        group.blocks += 1
        group.analysed_s = (group.analysed_s or 0) + length_ms / 1000
        _count(group, taken, stored.get(trial, 0))
        done[trial] = group, block
        # A trial is closed only when its count comes, and by then the node has stopped its work.
        if start is not None and ended_at is not None and ended_at > start and length_ms > 0:
            group.windows.append(Window(start, min(ended_at, start + length_ms * 1000), block))
    for trial, column in rows("SELECT trial_id, about FROM boots WHERE trial_id ORDER BY id"):
        if trial in done:
            _describe(done[trial][0], column)

    first, last = rows(
        f"SELECT min(t.started_at), max(coalesce(ended_at, t.started_at)) FROM {_TRIALS}"
    ).fetchone()
    span = None if first is None else Span(first, last)
    gaps = [
        Gap(*row)
        for row in rows(
            f"SELECT state, cause, node, c.id, block, t.started_at, ended_at FROM {_TRIALS}"
            " WHERE state IN ('interrupted', 'refused') ORDER BY t.id"
        )
    ]
    runs, kills = _runs(db, span)
    # CROSS JOIN fixes the order of the loops, so that messages are read once and never sorted.
    cursor = rows(
        f"SELECT t.id, {_SELECTED} FROM messages m CROSS JOIN boot_log b ON b.id = m.boot_id"
        " CROSS JOIN trials t ON t.id = b.trial_id CROSS JOIN cells c ON c.id = t.cell_id"
        " WHERE c.experiment_id = :experiment AND t.state = 'done'"
        " AND m.received_at >= t.started_at + t.warmup_ms * 1000"
    )
    messages = ((*done[trial], chunk) for trial, chunk in _chunks(cursor))
    nodes = [node for (node,) in rows("SELECT node FROM boots UNION SELECT node FROM trials")]
    others = rows(
        "SELECT min(t.started_at), max(coalesce(ended_at, t.started_at)) FROM trials t JOIN cells c"
        " ON c.id = cell_id WHERE experiment_id != :experiment AND t.started_at"
        " GROUP BY experiment_id"
    )
    found = list(groups.values())
    return Source(
        experiment, span, runs, gaps + kills, found, messages, nodes, [*map(Span._make, others)]
    )


def _whole_store(db: sqlite3.Connection) -> Source:
    setups = {row[0]: row[1:] for row in db.execute(f"SELECT id, {_SUITE}, about FROM setups")}
    nodes = [node for (node,) in db.execute("SELECT DISTINCT node FROM boots ORDER BY node")]
    groups: dict[tuple[str, int], Group] = {}
    times: list[int] = []
    heard_until: dict[str, int] = {}
    for node, setup, first, last in db.execute(
        "SELECT b.node, m.setup_id, min(m.received_at), max(m.received_at)"
        " FROM messages m CROSS JOIN boot_log b ON b.id = m.boot_id GROUP BY m.boot_id, 2"
        " ORDER BY 3"
    ):
        if (node, setup) not in groups:
            *suite, column = setups[setup]
            groups[node, setup] = Group(node, setup, *suite)
            _describe(groups[node, setup], column)
        times += first, last
        start = max(first, heard_until.get(node, first))
        if start < last:
            groups[node, setup].windows.append(Window(start, last))
            heard_until[node] = last
    groups = dict(sorted(groups.items()))
    for node, setup, taken, stored in db.execute(_BOOT_COUNTS):
        _count(groups[node, setup], taken, stored)
    span = Span(min(times), max(times)) if times else None
    runs, kills = _runs(db, span)
    cursor = db.execute(
        "WITH owners AS (SELECT id, dense_rank() OVER (ORDER BY node) - 1 AS place FROM boots)"
        f" SELECT m.setup_id * ? + o.place, {_SELECTED}"
        " FROM messages m CROSS JOIN owners o ON o.id = m.boot_id",
        (len(nodes),),
    )
    messages = (
        (groups[nodes[key % len(nodes)], key // len(nodes)], None, chunk)
        for key, chunk in _chunks(cursor)
    )
    return Source(None, span, runs, kills, list(groups.values()), messages, nodes)


def _count(group: Group, taken: int | None, stored: int) -> None:
    group.stored += stored
    if taken is not None:
        group.taken = (group.taken or 0) + taken
        group.lost = (group.lost or 0) + max(0, taken - stored)


def _describe(group: Group, column: str | None) -> None:
    description = json.loads(column or "null")
    if isinstance(description, dict) and description not in group.descriptions:
        group.descriptions.append(description)


def _runs(db: sqlite3.Connection, span: Span | None) -> tuple[list[Run], list[Gap]]:
    """The runs within the span, and the kills among them. The newest run may still be going."""
    runs, kills = [], []
    for run_id, following, *fields in db.execute(
        "SELECT id, lead(started_at) OVER (ORDER BY id), started_at, stopped_at, version, backend,"
        " broker FROM runs ORDER BY id"
    ):
        run = Run(*fields)
        over = run.stopped_at or following
        if not span or run.started_at > span.ended_at or (over and over <= span.started_at):
            continue
        runs.append(run)
        if run.stopped_at is None and following:
            began = _last_heard(db, run_id) or run.started_at
            if began < span.ended_at:
                cause = "the observer ended without stopping"
                kills.append(Gap("killed", cause, None, None, None, began, following))
    return runs, kills


def _last_heard(db: sqlite3.Connection, run_id: int) -> int | None:
    """Bisects, since messages are in the order of their runs and have no index on them."""
    query = "SELECT run_id, received_at FROM messages WHERE id >= ? ORDER BY id LIMIT 1"
    ids = range(1, latest.last_message(db) + 1)
    last = bisect_right(ids, run_id, key=lambda at: db.execute(query, (at,)).fetchone()[0])
    found = db.execute(query, (last,)).fetchone()
    return found[1] if found and found[0] == run_id else None


def _chunks(cursor: sqlite3.Cursor) -> Iterator[tuple[int, Messages]]:
    """Splits each chunk of rows by their first column."""
    while rows := cursor.fetchmany(_CHUNK_ROWS):
        table = np.array(rows, dtype=np.float64)
        table = table[table[:, 0].argsort(kind="stable")]
        for part in np.split(table, np.flatnonzero(np.diff(table[:, 0])) + 1):
            yield int(part[0, 0]), dict(zip(_COLUMNS, part.T[1:], strict=True))
