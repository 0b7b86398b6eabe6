"""Sends each page in one transaction, with the cursor that names it. So none goes twice."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

import psycopg

from ...home.folder import Home
from ...home.settings import PostgresSettings
from ...store import cursors, database, rows
from ...support.errors import UserError
from ..following import Page, Row
from . import schema
from .sources import Sources

_STORED = [name for name in rows.NAMES if name != "analysed"]  # which a trial's end decides
_stored = itemgetter(*map(rows.NAMES.index, _STORED), len(rows.NAMES))
_NODE, _PROFILE, _MESSAGE, _HOLD = map(rows.NAMES.index, ("node", "profile", "message", "hold_us"))
_COPY = f"""COPY sealmote.reading_rows (source, {", ".join(_STORED)}, received_at, dew_point_c,
    sea_level_pressure_hpa, declared, units) FROM STDIN"""
# As one text, since psycopg takes longer over arrays than PostgreSQL over this.
_DELAYS = f"""
UPDATE sealmote.reading_rows SET ({", ".join(cursors.LATE)})
    = ({", ".join(f"(late ->> {n})::bigint" for n in range(1, 1 + len(cursors.LATE)))})
FROM jsonb_array_elements(%s::jsonb) late
WHERE source = %s AND message = (late ->> 0)::bigint AND message >= %s
"""
_TRIAL = """
INSERT INTO sealmote.trial_rows VALUES (%s, %s, %s, %s) ON CONFLICT (source, trial)
DO UPDATE SET is_done = excluded.is_done, warm_at = excluded.warm_at
"""
_RENAME = "UPDATE sealmote.{}_rows SET node = %s WHERE source = %s AND node = %s"
# A peer that has vanished is given up within a minute, by both ends.
_OPTIONS: dict[str, Any] = {
    "connect_timeout": 10,
    "tcp_user_timeout": 60_000,
    "keepalives_idle": 30,
}
_SESSION = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 5; SET jit = off"


class Postgres:
    name = "postgres"

    def __init__(self, home: Home, section: PostgresSettings) -> None:
        self._store_file, self._home_name = home.store_file, home.name()
        try:
            given = psycopg.conninfo.conninfo_to_dict(section.dsn)
        except psycopg.ProgrammingError:
            raise UserError(
                'dsn under [postgres] is not understood; write it as "postgresql://USER@HOST/DATABASE"'
            ) from None
        self._options: dict[str, Any] = _OPTIONS | given | {"client_encoding": "UTF8"}
        if password := home.secrets().postgres_password:
            self._options["password"] = password.get_secret_value()
        self._source: int | None = None
        self._untimed: dict[tuple[str, str], int] = {}  # each node's last message, by profile
        self._unsure: set[int] = set()  # messages whose delays may have changed while we were away

    @contextmanager
    def connected(self, saved: int) -> Iterator[int]:
        """The database's own cursor counts, since either end may have been restored."""
        try:
            with psycopg.connect(autocommit=True, **self._options) as self._pg:
                self._pg.execute(_SESSION)
                schema.upgrade(self._pg)
                self._sources = Sources(self._pg, self._store_file, self._home_name)
                self._source, last = self._sources.resume(saved) or (None, 0)
                query = "SELECT renames FROM sealmote.sources WHERE id = %s"
                self._renames = schema.one(self._pg, query, self._source) or []
                self._trials: set[tuple[int, bool, int]] = set()
                with database.reading(self._store_file) as db:
                    self._unsure = cursors.newest_by_node(db, last)
                self._untimed = {}
                yield last
        except psycopg.Error as error:
            raise UserError(_in_words(error)) from None

    def awaited(self) -> Collection[int]:
        return self._unsure.union(self._untimed.values())

    def send(self, page: Page) -> None:
        unsure = self._unsure
        delays = [late for late in page.delays if late[-1] is not None or late[0] in unsure]
        has_news = delays or page.trials != self._trials or page.renames != self._renames
        if not (page.rows or (self._source and has_news)):
            return
        with self._pg.transaction(), self._pg.cursor() as pg:
            source = self._source = self._source or self._sources.add()
            self._rename(page.renames)
            if delays:
                pg.execute(_DELAYS.encode(), [json.dumps(delays), source, min(delays)[0]])
            pg.executemany(_TRIAL, [(source, *trial) for trial in page.trials - self._trials])
            if page.rows:
                with pg.copy(_COPY.encode()) as copy:
                    for row in page.rows:
                        copy.write_row((source, *_stored(row), *_more(page, row)))
                self._sources.advance(source, page.rows[-1][_MESSAGE], page.rows[-1][-2])
        self._trials, self._unsure = page.trials, set()
        self._note_untimed(page, unsure)

    def _note_untimed(self, page: Page, unsure: set[int]) -> None:
        untimed = {late[0] for late in page.delays if late[-1] is None}
        self._untimed = {key: last for key, last in self._untimed.items() if last in untimed}
        self._untimed |= {("", str(message)): message for message in unsure & untimed}
        for row in page.rows:
            if row[_HOLD] is None:
                self._untimed[row[_NODE], row[_PROFILE]] = row[_MESSAGE]

    def _rename(self, wanted: list[list[str]]) -> None:
        """A restored store may lack some that were made here, and those are undone."""
        if (made := self._renames) == wanted:
            return
        shared = 0
        while made[shared : shared + 1] == wanted[shared : shared + 1]:
            shared += 1
        for old, new in [pair[::-1] for pair in reversed(made[shared:])] + wanted[shared:]:
            for table in "reading", "lost":
                self._pg.execute(_RENAME.format(table).encode(), [new, self._source, old])
        query = "UPDATE sealmote.sources SET renames = %s WHERE id = %s"
        self._pg.execute(query.encode(), [json.dumps(wanted), self._source])
        self._renames = wanted


def _more(page: Page, row: Row) -> tuple[object, ...]:
    if not (declared := page.declared(row)):
        return *page.derived(row).values(), None, None
    values = {value.name: number for value, number in declared}
    units = {value.name: value.unit for value, _ in declared if value.unit}
    return *page.derived(row).values(), json.dumps(values), json.dumps(units)


def _in_words(error: psycopg.Error) -> str:
    if isinstance(error, psycopg.errors.DiskFull):  # its own words name another file each time
        return "its disk is full; make room there"
    cause = (error.diag.message_primary or str(error)).strip().partition("\n")[0]
    cause = cause.rpartition("FATAL:")[2].strip().removeprefix("connection failed: ")
    if "password" in cause:
        return f"{cause}; check postgres_password in secrets.toml"
    if isinstance(error, psycopg.errors.InsufficientPrivilege):
        return f"{cause}; grant that to the user in dsn"
    return f"{cause}; check the server, and dsn under [postgres]"
