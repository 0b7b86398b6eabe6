"""One experiment, as a store of its own. Only what is named here goes into it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from . import database
from .trials import Cell

_BOOTS = "boot_id IN (SELECT id FROM boot_log)"
_ROWS = {
    "experiments": "name = :name",
    "cells": "experiment_id IN (SELECT id FROM experiments)",
    "commits": "id IN (SELECT id FROM experiments)",
    "cell_power": "id IN (SELECT id FROM cells)",
    "trials": "cell_id IN (SELECT id FROM cells)",
    "boot_log": "trial_id IN (SELECT id FROM trials)",
    "message_log": _BOOTS,
    "batch_log": "message_id IN (SELECT id FROM message_log)",
    "health_log": _BOOTS,
    "setups": "id IN (SELECT setup_id FROM message_log)",
    "runs": "1",
    "cursors": "name = 'summaries'",
}
_WITHOUT_ADDRESSES = """
UPDATE boot_log SET key_id = NULL, about = json_remove(about, '$.server');
UPDATE setups SET about = json_remove(about, '$.server');
UPDATE message_log SET declared = NULL WHERE declared IS NOT NULL;
UPDATE batch_log SET declared = NULL WHERE declared IS NOT NULL;
"""
_MESSAGES = f"""
SELECT t.node, t.block, t.id AS trial, t.state AS trial_state, c.id AS cell,
    {", ".join(f"c.{name} AS planned_{name}" for name in Cell._fields)},
    m.received_at < t.started_at + t.warmup_ms * 1000 AS warm_up,
    json_extract(b.about, '$.runtime') AS runtime, json_extract(b.about, '$.sensor') AS sensor, m.*
FROM messages m CROSS JOIN boot_log b ON b.id = m.boot_id CROSS JOIN trials t ON t.id = b.trial_id
CROSS JOIN whole_cells c ON c.id = t.cell_id
"""


def messages(db: sqlite3.Connection) -> sqlite3.Cursor:
    """Each with its trial and its cell."""
    return db.execute(_MESSAGES)


def extract(source: Path, name: str, target: Path) -> None:
    with TemporaryDirectory(dir=target.parent) as scratch:
        whole, part = Path(scratch, "whole"), Path(scratch, "part")
        database.copy(source, whole)
        database.open_for_writing(whole).close()  # brings the copy to the newest format
        with closing(database.open_for_writing(part)) as db, database.explained(target):
            _copy_rows(db, whole, name)
            db.executescript(_WITHOUT_ADDRESSES)
            db.execute("VACUUM INTO ?", (str(target),))  # which leaves no erased bytes behind


def _copy_rows(db: sqlite3.Connection, whole: Path, name: str) -> None:
    db.execute("ATTACH ? AS whole", (str(whole),))
    for table, condition in _ROWS.items():
        query = f"REPLACE INTO main.{table} SELECT * FROM whole.{table} WHERE {condition}"
        db.execute(query, {"name": name})
    db.execute("DETACH whole")
