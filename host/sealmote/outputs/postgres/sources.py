"""Finds this store's rows in the database, and where the two part after a restore.

A store has no name of its own. It is known by when its messages arrived, to the microsecond.
"""

import logging
from pathlib import Path

from ...store import cursors, database, latest
from ...support.errors import UserError
from .schema import LOCKS, Connection, one

_log = logging.getLogger(__name__)
_RECEIVED = (
    "SELECT received_at FROM sealmote.reading_rows WHERE (source, message) = (%s, %s) LIMIT 1"
)
_HOLDER = """
SELECT s.id FROM sealmote.sources s WHERE EXISTS (
    SELECT FROM sealmote.reading_rows WHERE (source, message, received_at) = (s.id, %s, %s)
)
"""
_SET_ASIDE = """
WITH lost AS (DELETE FROM sealmote.reading_rows WHERE source = %s AND message > %s RETURNING *)
INSERT INTO sealmote.lost_rows SELECT * FROM lost
"""


class Sources:
    def __init__(self, pg: Connection, store_file: Path, home: str) -> None:
        self._pg, self._store_file, self._home = pg, store_file, home

    def resume(self, saved: int) -> tuple[int, int] | None:
        """This store's source, and the message to go on after. `saved` is the store's cursor."""
        pg = self._pg
        if not (source := self._find(saved)):
            return None
        self._claim(source)
        with pg.transaction():
            query = "UPDATE sealmote.sources SET home = %s WHERE id = %s RETURNING message"
            last = one(pg, query, self._home, source)
            if self._has_gone_back(source, last):
                last = self._last_shared(source, last)
                self.advance(source, last, self._received_at(last) or 0)
                _log.warning(
                    "postgres: the store has been restored, and lacks %d readings that it had sent."
                    " They are now in sealmote.lost_in_restores",
                    pg.execute(_SET_ASIDE, [source, last]).rowcount,
                )
        return source, last

    def add(self) -> int:
        """In the transaction that brings its first rows."""
        query = "INSERT INTO sealmote.sources (home) VALUES (%s) RETURNING id"
        source: int = one(self._pg, query, self._home)
        self._claim(source)
        return source

    def advance(self, source: int, message: int, received_at: int) -> None:
        query = b"UPDATE sealmote.sources SET message = %s, received_at = %s WHERE id = %s"
        self._pg.execute(query, [message, received_at, source])

    def _find(self, saved: int) -> int | None:
        """Either end may have deleted old readings, so three messages are tried."""
        lasts = self._pg.execute("SELECT id, message, received_at FROM sealmote.sources").fetchall()
        with database.reading(self._store_file) as db:
            for source, message, received_at in lasts:
                if cursors.received_at(db, message) == received_at:
                    return int(source)
        for message in filter(None, map(self._next_message, (saved - 1, 0))):
            if source := one(self._pg, _HOLDER, *message):
                return int(source)
        return None

    def _claim(self, source: int) -> None:
        if not one(self._pg, "SELECT pg_try_advisory_lock(%s, %s)", LOCKS, source):
            raise UserError("a copy of this home is sending to it too; stop one of them")

    def _has_gone_back(self, source: int, last: int) -> bool:
        """A message that is only missing, with later ones there, was deleted by retention."""
        with database.reading(self._store_file) as db:
            end = latest.last_message(db)
        sent_at = one(self._pg, "SELECT received_at FROM sealmote.sources WHERE id = %s", source)
        return end < last or self._received_at(last) not in (None, sent_at)

    def _last_shared(self, source: int, high: int) -> int:
        low = 0
        while low < high:
            middle = (low + high) // 2
            found = self._next_message(middle)
            if found and found[0] <= high and self._has(source, found):
                low = found[0]
            else:
                high = middle
        return low

    def _has(self, source: int, message: tuple[int, int]) -> bool:
        return bool(one(self._pg, _RECEIVED, source, message[0]) == message[1])

    def _received_at(self, message: int) -> int | None:
        with database.reading(self._store_file) as db:
            return cursors.received_at(db, message)

    def _next_message(self, after: int) -> tuple[int, int] | None:
        with database.reading(self._store_file) as db:
            return cursors.next_message(db, after)
