"""power.sqlite. It is apart from the readings, so that a meter never holds up an ACK."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ...store import database
from ...store.migrations import Layout
from ...support.errors import UserError
from ...support.files import locked
from .integration import Bin, Gap

_LAYOUT = Layout("sealmote.lab.power", application_id=0x53504F57, format=1)  # "SPOW"
Source = Literal["meter", "import", "simulated"]
PARTS = {
    "bins": "started_at, length_us, steps, joules, coulombs, peak_w",
    "gaps": "started_at, ended_at, cause",
}


class Recording(NamedTuple):
    node: str | None
    source: Source
    meter: str
    current_step_a: float | None
    digest: str | None = None
    aligned: bool = True


def reading(path: Path) -> AbstractContextManager[sqlite3.Connection]:
    return database.reading(path, _LAYOUT)


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(database.open_for_writing(path, _LAYOUT)) as db, database.explained(path):
        db.execute("PRAGMA foreign_keys = ON")
        yield db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def begin(db: sqlite3.Connection, recording: Recording) -> int:
    query = f"INSERT INTO recordings ({', '.join(Recording._fields)}) VALUES (?, ?, ?, ?, ?, ?)"
    return db.execute(query, recording).lastrowid or 0


def add(db: sqlite3.Connection, recording: int, parts: Iterable[Bin | Gap]) -> None:
    for part in parts:
        table, row = "gaps", tuple(part)
        if isinstance(part, Bin):
            table, row = "bins", (part.started_at, part.ended_at - part.started_at, *part[2:])
        query = f"INSERT INTO {table} (recording_id, {PARTS[table]}) VALUES (?{', ?' * len(row)})"
        db.execute(query, (recording, *row))


def copy(
    old: sqlite3.Connection,
    recording: int,
    node: str,
    span: tuple[int, int],
    new: sqlite3.Connection,
) -> None:
    """With the bins and gaps that reach into the span."""
    query = "SELECT source, meter, current_step_a FROM recordings WHERE id = ?"
    copied = begin(new, Recording(node, *old.execute(query, (recording,)).fetchone()))
    for table, end in ("bins", "started_at + length_us"), ("gaps", "ended_at"):
        columns = PARTS[table].split(", ")
        rows = old.execute(
            f"SELECT {copied}, {PARTS[table]} FROM {table}"
            f" WHERE recording_id = ? AND {end} >= ? AND started_at <= ?",
            (recording, *span),
        )
        new.executemany("INSERT " + database.into(table, "recording_id", *columns), rows)


def bins(db: sqlite3.Connection) -> sqlite3.Cursor:
    columns = f"node, source, meter, {PARTS['bins']}"
    return db.execute(
        f"SELECT {columns} FROM recordings JOIN bins ON recording_id = id ORDER BY id, 4"
    )


def make_one_file(db: sqlite3.Connection) -> None:
    """For a copy that is handed on: its readers then leave no log beside it."""
    db.execute("PRAGMA journal_mode = DELETE")


def sole_recorder(path: Path, node: str | None) -> AbstractContextManager[object]:
    """Two at once would count a node's energy twice."""
    whose = f"{node}'s power" if node else "power with no --node"
    busy = f"{whose} is being recorded already; stop that command first"
    return locked(path.parent / "run" / f"power-{node or ''}.lock", busy)


def summaries(db: sqlite3.Connection) -> list[dict[str, Any]]:
    """A row for each recording. Energy and charge are by magnitude."""
    cursor = db.execute(
        """SELECT id, node, source, meter, aligned, min(started_at) AS started_at,
            sum(length_us) / 1e6 AS measured_s,
            abs(sum(joules)) / 3600 AS wh,
            iif(sum(joules) AND NOT sum(coulombs), NULL, abs(sum(coulombs)) / 3600) AS ah,
            (SELECT count(*) FROM gaps WHERE gaps.recording_id = id) AS gaps
        FROM recordings LEFT JOIN bins ON recording_id = id GROUP BY id ORDER BY id"""
    )
    names = [column[0] for column in cursor.description]
    rows = [dict(zip(names, row, strict=True)) for row in cursor]
    return [row | {"aligned": bool(row["aligned"])} for row in rows]


def rename(path: Path, old: str, new: str) -> None:
    with database.changing(path) as db:
        db.execute("UPDATE recordings SET node = ? WHERE node = ?", (new, old))


def assign(path: Path, recording: int, node: str) -> None:
    _change(path, recording, "UPDATE recordings SET node = ? WHERE id = ?", node)


def remove(path: Path, recording: int) -> None:
    _change(path, recording, "DELETE FROM recordings WHERE id = ?")


def _change(path: Path, recording: int, statement: str, *values: str) -> None:
    with reading(path) as db:
        query = "SELECT node, source FROM recordings WHERE id = ?"
        found = db.execute(query, (recording,)).fetchone()
    if not found:
        raise UserError(f"no recording has the id {recording}; `sealmote power list` shows them")
    node, source = found
    idle = nullcontext() if source == "import" else sole_recorder(path, node)
    with idle, writing(path) as db, transaction(db):
        db.execute(statement, (*values, recording))
