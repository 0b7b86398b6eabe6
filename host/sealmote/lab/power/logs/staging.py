"""Sums a log into a store of its own, and moves that into the home's in one short step."""

import math
import sqlite3
from pathlib import Path
from typing import Literal, NamedTuple

from .. import store
from ..integration import Integrator
from .log import Chunks

Outcome = Literal["added", "unchanged", "moved", "replaced"]


class Totals(NamedTuple):
    started_at: int
    ended_at: int
    joules: float
    coulombs: float
    covered_us: int
    gaps: int


class Stored(NamedTuple):
    id: int
    node: str | None
    aligned: bool
    totals: Totals


def stage(
    path: Path, recording: store.Recording, chunks: Chunks, longest_step_us: int, has_charge: bool
) -> Totals:
    integrator = Integrator(longest_step_us)
    with store.writing(path) as db, store.transaction(db):
        staged = store.begin(db, recording)
        for chunk in chunks:
            store.add(db, staged, integrator.add(chunk))
        store.add(db, staged, integrator.flush())
        if not has_charge:  # readers know such a recording by its energy without charge
            db.execute("UPDATE bins SET coulombs = 0")
        return _totals(db, staged)


def find(db: sqlite3.Connection, digest: str | None) -> Stored | None:
    query = "SELECT id, node, aligned FROM main.recordings WHERE digest = ?"
    row = db.execute(query, (digest,)).fetchone()
    return Stored(row[0], row[1], bool(row[2]), _totals(db, row[0])) if row else None


def outcome(old: Stored | None, new: store.Recording, totals: Totals) -> Outcome:
    if not old:
        return "added"
    if (old.node, old.aligned, old.totals.started_at) != (new.node, new.aligned, totals.started_at):
        return "moved"
    sums = zip(old.totals[2:], totals[2:], strict=True)
    return "unchanged" if all(math.isclose(a, b, rel_tol=1e-9) for a, b in sums) else "replaced"


def commit(path: Path, staged: Path, recording: store.Recording) -> int:
    """Takes the place of any recording of the same log."""
    with store.writing(path) as db:
        db.execute("ATTACH ? AS staged", (str(staged),))
        with store.transaction(db):
            db.execute("DELETE FROM main.recordings WHERE digest = ?", (recording.digest,))
            added = store.begin(db, recording)
            for table, columns in store.PARTS.items():
                copy = f"SELECT ?, {columns} FROM staged.{table}"
                db.execute(f"INSERT INTO main.{table} (recording_id, {columns}) {copy}", (added,))
    return added


def overlapping(
    db: sqlite3.Connection, recording: int, node: str | None, span: Totals
) -> list[str]:
    """The other recordings of the node that have samples in this time."""
    query = """
        SELECT meter FROM recordings r WHERE id != ? AND node IS ? AND aligned AND EXISTS (
            SELECT 1 FROM bins WHERE recording_id = r.id AND started_at >= ? AND started_at < ?)
    """
    return [row[0] for row in db.execute(query, (recording, node, *span[:2]))]


def _totals(db: sqlite3.Connection, recording: int) -> Totals:
    query = """
        SELECT min(started_at), max(ended_at), total(joules), total(coulombs), sum(us), sum(gap)
        FROM (
            SELECT started_at, started_at + length_us AS ended_at, joules, coulombs,
                length_us AS us, 0 AS gap FROM main.bins WHERE recording_id = :id
            UNION ALL
            SELECT started_at, ended_at, 0, 0, 0, 1 FROM main.gaps WHERE recording_id = :id)
    """
    return Totals(*db.execute(query, {"id": recording}).fetchone())
