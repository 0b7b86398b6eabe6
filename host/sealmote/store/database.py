"""Opening the store, and checking that it is one."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..support.errors import UserError
from ..support.files import is_on_read_only_disk, leave_to_owner
from . import migrations
from .migrations import Layout

FORMAT = 3
_READINGS = Layout("sealmote.store", application_id=0x5345414C, format=FORMAT)  # "SEAL"
_BUSY_WAIT_S = 10
_RESTING_LOG_BYTES = 8 << 20  # twice the most that gathers between two checkpoints
# A commit writes a whole page. With SQLite's 4,096 and its header, that spans two blocks of a card.
_PAGE_BYTES = 1024


def open_for_writing(path: Path, layout: Layout = _READINGS) -> sqlite3.Connection:
    """Creates or upgrades it, so the store's caller holds the observer's lock.

    The caller begins and commits its own transactions.
    """
    if not path.exists():
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # readings are private
        leave_to_owner(path)
    with explained(path):
        db = sqlite3.connect(path, _BUSY_WAIT_S, isolation_level=None, check_same_thread=False)
        try:
            migrations.format_of(db, path, layout)  # before anything is changed
            if layout is _READINGS:  # this changes nothing in a store that exists
                db.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
            db.execute("PRAGMA journal_mode = WAL")
            # A node forgets what is acknowledged, so a commit must survive a power cut.
            db.execute("PRAGMA synchronous = FULL")
            db.execute(f"PRAGMA journal_size_limit = {_RESTING_LOG_BYTES}")
            migrations.upgrade(db, path, layout)
            db.execute("PRAGMA temp_store = MEMORY")
        except BaseException:
            db.close()
            raise
    return db


@contextmanager
def for_upkeep(path: Path) -> Iterator[sqlite3.Connection]:
    """A second writer, beside the observer. What a power cut undoes of its work is done again."""
    uri = f"{path.resolve().as_uri()}?mode=rw"
    with explained(path), closing(sqlite3.connect(uri, _BUSY_WAIT_S, 0, None, uri=True)) as db:
        db.execute("PRAGMA synchronous = NORMAL")  # so that no ACK waits for its sync
        db.execute("PRAGMA temp_store = MEMORY")
        yield db


@contextmanager
def changing(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction of such a writer."""
    with for_upkeep(path) as db, db:
        db.execute("BEGIN IMMEDIATE")
        yield db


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
                if found := migrations.format_of(db, path, layout):
                    if found < layout.format:
                        db.execute("PRAGMA temp_store = MEMORY")  # the disk may be read-only
                        migrations.present_as_newest(db, layout, found)
                    yield db
                    return
        with closing(sqlite3.connect(":memory:")) as db:
            migrations.create(db, layout)
            yield db


def identity(path: Path) -> list[tuple[int, int] | None]:
    """Changes if the store or its log is deleted or replaced, which SQLite does not notice."""
    found: list[tuple[int, int] | None] = []
    for name in str(path), f"{path}-wal":
        try:
            status = os.stat(name)
            found.append((status.st_dev, status.st_ino))
        except FileNotFoundError:
            found.append(None)
    return found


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
