"""Which experiments and runs a store has, and when each began."""

import sqlite3
from typing import NamedTuple


class StoredExperiment(NamedTuple):
    id: int
    plan: str  # JSON
    started_at: int


def by_name(db: sqlite3.Connection) -> dict[str, StoredExperiment]:
    """Oldest first."""
    rows = db.execute("SELECT name, id, plan, started_at FROM experiments ORDER BY id")
    return {name: StoredExperiment(*rest) for name, *rest in rows}


def run_starts(db: sqlite3.Connection) -> dict[int, int]:
    """By id, oldest first."""
    return dict(db.execute("SELECT id, started_at FROM runs ORDER BY id"))
