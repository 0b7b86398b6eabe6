"""Brings a database to the newest format, by the numbered steps in its package's `formats/`.

`N.sql` makes format N from format N - 1, and a new database goes through them all. A released step
never changes. `N-as-newest.sql` lets format N be read without a change, and follows the newest.
"""

import logging
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from ..support.errors import UserError

_log = logging.getLogger(__name__)
# A step may write every row again, first to the write-ahead log and from there to the file.
_ROOM_PER_BYTE = 2.5
_PROGRESS_S = 5


class Layout(NamedTuple):
    package: str
    application_id: int
    format: int


def format_of(db: sqlite3.Connection, path: Path, layout: Layout) -> int:
    """0 if it is empty."""
    tables, application, version = db.execute(
        "SELECT (SELECT count(*) FROM sqlite_master), application_id, user_version"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not tables:
        return 0
    if application != layout.application_id:
        raise UserError(f"{path} is another program's database; move it out of the home")
    if version > layout.format:
        raise UserError(f"{path} has format {version}, from a newer Sealmote; upgrade Sealmote")
    return int(version)


def upgrade(db: sqlite3.Connection, path: Path, layout: Layout) -> None:
    """Each step is one transaction, as is creation, so a kill leaves one format or the next."""
    while format_of(db, path, layout) < layout.format:
        with db:
            db.execute("BEGIN IMMEDIATE")
            found = format_of(db, path, layout)  # another command may have come first
            if not found:
                create(db, layout)
            elif found < layout.format:
                _check_room(db, path)
                _log.info("upgrading %s to format %d", path, found + 1)
                _step(db, layout, found + 1)
        if found:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def create(db: sqlite3.Connection, layout: Layout) -> None:
    for number in range(1, layout.format + 1):
        _step(db, layout, number)


def present_as_newest(db: sqlite3.Connection, layout: Layout, found: int) -> None:
    for statement in _statements(layout, f"{found}-as-newest.sql"):
        db.execute(statement)


def progress_log(line: str) -> Callable[[int], None]:
    """Logs the line with the number that it is given, every few seconds."""
    due_s = time.monotonic() + _PROGRESS_S

    def tell(number: int) -> None:
        nonlocal due_s
        if time.monotonic() >= due_s:
            due_s = time.monotonic() + _PROGRESS_S
            _log.info(line % number)  # each line differs, so none is left out as a repeat

    return tell


def _step(db: sqlite3.Connection, layout: Layout, number: int) -> None:
    last_ids: dict[str, int] = {}
    tell = progress_log("upgrading: at message %d")

    def follows(group: str, row_id: int) -> int:
        tell(row_id)
        before, last_ids[group] = last_ids.get(group, 0), row_id
        return before

    db.create_function("follows", 2, follows)
    for statement in _statements(layout, f"{number}.sql"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {layout.application_id}")
    db.execute(f"PRAGMA user_version = {number}")


def _statements(layout: Layout, name: str) -> Iterator[str]:
    """One by one, since `executescript` would commit first."""
    statement = ""
    for line in (resources.files(layout.package) / "formats" / name).read_text().splitlines(True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


def _check_room(db: sqlite3.Connection, path: Path) -> None:
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    needed = db.execute(query).fetchone()[0] * _ROOM_PER_BYTE
    if (free := shutil.disk_usage(path.parent).free) < needed:
        raise UserError(
            f"upgrading {path} needs {needed / 1e6:.1f} MB free, and its disk has {free / 1e6:.1f};"
            " make room, and start again. Nothing has changed, and `sealmote export` reads it"
        )
