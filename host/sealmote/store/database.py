"""Opening the store, and checking that it is one."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

from ..support.errors import UserError
from ..support.files import is_on_read_only_disk

FORMAT = 1
_BUSY_WAIT_S = 10


class Layout(NamedTuple):
    package: str  # holds its schema.sql
    application_id: int
    format: int


_READINGS = Layout("sealmote.store", application_id=0x5345414C, format=FORMAT)  # "SEAL"


def open_for_writing(path: Path, layout: Layout = _READINGS) -> sqlite3.Connection:
    """Creates the store if need be. The caller begins and commits its own transactions."""
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # readings are private
    with explained(path):
        db = sqlite3.connect(path, _BUSY_WAIT_S, isolation_level=None, check_same_thread=False)
        try:
            empty = _is_empty(db, path, layout)
            db.execute("PRAGMA journal_mode = WAL")
            # A node forgets what is acknowledged, so a commit must survive a power cut.
            db.execute("PRAGMA synchronous = FULL")
            if empty:
                _create_unless_beaten(db, path, layout)
        except BaseException:
            db.close()
            raise
    return db


def open_for_reading(path: Path) -> sqlite3.Connection:
    path = path.resolve()
    if Path(f"{path}-journal").exists():  # from a kill during its creation
        options = "mode=rw"  # only a writer may roll that back
    elif is_on_read_only_disk(path) and not Path(f"{path}-wal").exists():
        options = "immutable=1"  # nobody has it open, and SQLite could not make the log it wants
    else:
        options = "mode=ro"
    return sqlite3.connect(f"{path.as_uri()}?{options}", _BUSY_WAIT_S, uri=True)


@contextmanager
def reading(path: Path, layout: Layout = _READINGS) -> Iterator[sqlite3.Connection]:
    """One consistent view, even while an observer writes. A store not yet made reads as empty."""
    with explained(path):
        if path.exists():
            with closing(open_for_reading(path)) as db:
                db.execute("BEGIN")
                if not _is_empty(db, path, layout):
                    yield db
                    return
        with closing(sqlite3.connect(":memory:")) as db:
            _create(db, layout)
            yield db


def into(table: str, *columns: str) -> str:
    """What follows INSERT or REPLACE, with a parameter for each column."""
    return f"INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' for _ in columns)})"


def named_rows(db: sqlite3.Connection, query: str, values: Any = ()) -> Iterator[dict[str, Any]]:
    cursor = db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return (dict(zip(names, row, strict=True)) for row in cursor)


def copy(source: Path, target: Path) -> None:
    """In one step, from one snapshot, which holds up no writer."""
    target.touch(0o600)
    with (
        explained(source),
        closing(open_for_reading(source)) as live,
        closing(sqlite3.connect(target)) as copied,
    ):
        try:
            live.backup(copied)
        except sqlite3.OperationalError as error:
            raise UserError(
                f"cannot copy {source}: {error}; check the free space in {target.parent.parent}"
            ) from None
        if copied.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise UserError(f"{source} is damaged; keep your earlier backups, and restore one")


def highest_generation(path: Path, node: str) -> int:
    with reading(path) as db:
        query = "SELECT max(generation) FROM generations WHERE node = ?"
        return int(db.execute(query, (node,)).fetchone()[0] or 0)


def _create(db: sqlite3.Connection, layout: Layout) -> None:
    schema = resources.files(layout.package).joinpath("schema.sql").read_text()
    db.executescript(
        f"BEGIN IMMEDIATE; {schema} PRAGMA application_id = {layout.application_id};"
        f" PRAGMA user_version = {layout.format}; COMMIT;"
    )


def _create_unless_beaten(db: sqlite3.Connection, path: Path, layout: Layout) -> None:
    """Two commands may both have found the store empty."""
    try:
        _create(db, layout)
    except sqlite3.OperationalError:
        db.rollback()
        if _is_empty(db, path, layout):
            raise


def _is_empty(db: sqlite3.Connection, path: Path, layout: Layout) -> bool:
    if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        return True
    if db.execute("PRAGMA application_id").fetchone()[0] != layout.application_id:
        raise UserError(f"{path} is another program's database; move it out of the home")
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > layout.format:
        raise UserError(f"{path} has format {version}, from a newer Sealmote; upgrade Sealmote")
    return False


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns the faults that a user can put right into one line."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
            step = "restore it from a backup, or move it away to start a new store"
        elif name.startswith("SQLITE_BUSY"):
            step = "close the program that is writing to it"
        elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY")):
            step = "check the folder's permissions and the disk's free space"
        else:
            raise
        raise UserError(f"{path}: {error}; {step}") from None
