"""The one way in which an output follows the store: by a cursor, through any outage."""

import json
import logging
import sqlite3
import threading
import time
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from typing import Any, Protocol

from ..home.derived import derive
from ..home.folder import Home
from ..home.settings import NodeSettings
from ..home.watcher import watched_settings
from ..store import cursors, database, renaming, rows, values
from ..store.values import Value
from ..support.errors import UserError

_log = logging.getLogger(__name__)
_PAGE_READINGS = 2000
_POLL_S = 0.5
_SAVE_S = 10  # each saving of a cursor wears the disk as a reading does
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.5, 8
_NODE, _FAULT = rows.NAMES.index("node"), rows.NAMES.index("sensor_fault")
_BME280 = slice(rows.NAMES.index("temperature_c"), rows.NAMES.index("pressure_hpa") + 1)

Row = tuple[Any, ...]  # as `rows.between` gives it


@dataclass
class Page:
    """From one view of the store, which has ended by the time that an output gets this."""

    rows: list[Row]
    upto: int  # its last message
    is_last: bool
    delays: list[Row]  # of the messages that the output awaits them for
    renames: list[list[str]]
    trials: set[tuple[int, bool, int]]
    _declarations: dict[str, Value]
    _nodes: dict[str, NodeSettings]

    def derived(self, row: Row) -> dict[str, float | None]:
        measured = (None, None, None) if row[_FAULT] else row[_BME280]
        return derive(self._nodes.get(row[_NODE]), *measured)

    def declared(self, row: Row) -> list[tuple[Value, float]]:
        pairs = json.loads(row[-1]).items() if row[-1] else ()
        return [(self._declarations[key], number) for key, number in pairs]


class Output(Protocol):
    """It raises UserError for any fault, and is then connected again."""

    name: str  # of its section in the settings

    def connected(self, saved: int) -> AbstractContextManager[int]:
        """Yields the message to go on after. `saved` is the store's word for that."""

    def awaited(self) -> Collection[int]:
        """The messages that it has, and wants the delays of."""

    def send(self, page: Page) -> None:
        """Returns when the other end has it all. It is called with empty pages too."""


class Follower:
    def __init__(self, home: Home, output: Output, stop: threading.Event) -> None:
        self._store_file, self._output, self._stop = home.store_file, output, stop
        self._settings = watched_settings(home)
        self._cursor: int | None = None
        self._saved, self._save_at = 0, 0.0
        self._faults: set[str] = set()  # of this outage, each logged once
        self._pause_s = _FIRST_PAUSE_S

    def run(self, until_caught_up: bool = False) -> None:
        while True:
            try:
                self._follow(until_caught_up)
                return
            except (UserError, OSError, sqlite3.Error) as error:
                if (fault := str(error)) not in self._faults:
                    self._faults.add(fault)
                    _log.warning("%s: %s. Its readings wait in the store", self._output.name, fault)
            finally:
                self._save()
            if self._stop.wait(self._pause_s):
                return
            self._pause_s = min(2 * self._pause_s, _LONGEST_PAUSE_S)

    def _follow(self, until_caught_up: bool) -> None:
        name = self._output.name
        if self._cursor is None:
            with database.reading(self._store_file) as db:
                self._cursor = self._saved = cursors.positions(db).get(name, 0)
        with self._output.connected(self._cursor) as self._cursor:
            while True:
                is_stopping = self._stop.is_set()  # so one more page goes after a stop
                page = self._read(self._cursor)
                self._output.send(page)
                self._cursor = page.upto
                if self._faults and page.rows:
                    self._faults.clear()
                    self._pause_s = _FIRST_PAUSE_S
                    _log.info("%s: sending again", name)
                if time.monotonic() >= self._save_at:
                    self._save()
                if is_stopping or (page.is_last and until_caught_up):
                    return
                if page.is_last:
                    self._stop.wait(_POLL_S)

    def _read(self, after: int) -> Page:
        with database.reading(self._store_file) as db:
            upto = cursors.page_end(db, after, _PAGE_READINGS)
            found = rows.between(db, rows.Selection(), after + 1, upto).fetchall()
            declared = values.ever_declared(db) if any(row[-1] for row in found) else ()
            return Page(
                found,
                upto,
                not cursors.next_message(db, upto),
                cursors.delays(db, self._output.awaited()),
                renaming.history(db),
                cursors.trial_states(db),
                {str(key): value for key, _, value in declared},
                self._settings.current().nodes,
            )

    def _save(self) -> None:
        """If the store is full, an older cursor only sends some readings twice after a restart."""
        if self._cursor is not None and self._cursor != self._saved:
            self._save_at = time.monotonic() + _SAVE_S
            with suppress(UserError), database.changing(self._store_file) as db:
                cursors.save(db, self._output.name, self._cursor)
                self._saved = self._cursor
