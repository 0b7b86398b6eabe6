"""What nodes have said of what they run, and of their updates."""

import sqlite3
from typing import NamedTuple


class Install(NamedTuple):
    mark: bytes | None = None
    key_id: str | None = None
    called: str | None = None
    trial_mark: bytes | None = None
    update_id: bytes | None = None
    received_bytes: int | None = None
    cause: str | None = None


def of(db: sqlite3.Connection, node: str) -> Install:
    query = f"SELECT {', '.join(Install._fields)} FROM installs WHERE node = ?"
    return Install(*db.execute(query, (node,)).fetchone() or ())


def last_bad_tag_at(db: sqlite3.Connection, node: str) -> int | None:
    query = "SELECT max(last_at) FROM rejections WHERE node = ? AND cause = 'bad_tag'"
    at: int | None = db.execute(query, (node,)).fetchone()[0]
    return at


class InstallWriter:
    """The observer's part, inside its transactions."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def of(self, node: str) -> Install:
        return of(self._db, node)

    def note(self, node: str, **said: object) -> None:
        """`said` is by the fields of Install."""
        columns, places = ", ".join(said), ", ".join(f":{field}" for field in said)
        self._db.execute(
            f"INSERT INTO installs (node, {columns}) VALUES (:node, {places})"
            f" ON CONFLICT DO UPDATE SET ({columns}) = ({places})",
            said | {"node": node},
        )
