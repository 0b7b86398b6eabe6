"""Gives a node's history another name. No reading names its node, so this writes few rows."""

import sqlite3
from contextlib import closing
from pathlib import Path

from . import database

_TABLES = (
    *("boot_log", "generations", "key_states", "installs", "declarations", "layouts", "series"),
    *("orders", "trials", "rejections", "rejected_frames"),
)


def knows(db: sqlite3.Connection, node: str) -> bool:
    return bool(db.execute("SELECT 1 FROM nodes WHERE name = ?", (node,)).fetchone())


def history(db: sqlite3.Connection) -> list[list[str]]:
    """Each old and new name, oldest first."""
    return [list(pair) for pair in db.execute("SELECT old, new FROM renames ORDER BY id")]


def rename_unserved(path: Path, old: str, new: str) -> None:
    """The caller holds the observer's lock."""
    with database.explained(path), closing(database.open_for_writing(path)) as db, db:
        db.execute("BEGIN IMMEDIATE")
        rename(db, old, new)


def rename(db: sqlite3.Connection, old: str, new: str) -> bool:
    """Inside a transaction. Returns whether it did; two histories are never merged."""
    if not knows(db, old) or knows(db, new):
        return False
    db.execute("UPDATE nodes SET name = ? WHERE name = ?", (new, old))
    db.execute("INSERT INTO renames (old, new) VALUES (?, ?)", (old, new))
    for table in _TABLES:
        db.execute(f"UPDATE OR REPLACE {table} SET node = ? WHERE node = ?", (new, old))
    return True
