"""Stores bins on a thread of its own, so that a meter never waits for a disk."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from ...store import database
from ...support.errors import UserError
from . import store
from .integration import Bin, Gap

MOST_HELD = 57_600  # four hours of bins, in about 15 MB
OVERFLOW = "the store could not be written"
_COMMIT_EVERY_S = 1.0  # about what a kill loses
_MOST_IN_A_COMMIT = 4096
_LAST_WAIT_S = 60  # on stopping, for an import to let go of the store
_log = logging.getLogger(__name__)


class Spool:
    """Bins wait in memory while the store is full or locked. Past MOST_HELD they become a gap."""

    def __init__(self, path: Path, recording: store.Recording) -> None:
        self._path = path
        self._recording = recording
        self._lock = threading.Lock()
        self._held: deque[Bin | Gap | None] = deque()  # None begins another recording
        self._batch: list[Bin | Gap | None] = []  # kept until it is committed
        self._id: int | None = None
        self._db: sqlite3.Connection | None = None
        self._exits = ExitStack()
        self._closing = threading.Event()
        self._busy = False
        self.fault: str | None = None
        self.stored_us = 0
        self.ids: list[int] = []
        self._thread = threading.Thread(target=self._run, name="power store", daemon=True)
        self._thread.start()

    def put(self, parts: Iterable[Bin | Gap]) -> None:
        with self._lock:
            for part in parts:
                if len(self._held) < MOST_HELD:
                    self._held.append(part)
                elif isinstance(last := self._held[-1], Gap) and last.cause == OVERFLOW:
                    self._held[-1] = last._replace(ended_at=part.ended_at)
                else:
                    self._held.append(Gap(part.started_at, part.ended_at, OVERFLOW))

    def begin_another(self) -> None:
        with self._lock:
            self._held.append(None)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        with self._exits:
            while not self._closing.wait(_COMMIT_EVERY_S):
                self._drain()
            deadline = time.monotonic() + _LAST_WAIT_S
            while not self._drain() and self._busy and time.monotonic() < deadline:
                time.sleep(0.1)

    def _drain(self) -> bool:
        try:
            while self._fill_batch():
                self._commit()
        except (UserError, OSError, sqlite3.Error) as error:
            code = getattr(error.__context__ or error, "sqlite_errorname", "")
            self._busy = code.startswith("SQLITE_BUSY")
            if not self.fault:
                _log.warning("%s; power is kept in memory meanwhile", error)
            self.fault = str(error)
            return False
        if self.fault:
            _log.info("%s takes power again", self._path)
        self.fault = None
        return True

    def _fill_batch(self) -> bool:
        with self._lock:
            while self._held and len(self._batch) < _MOST_IN_A_COMMIT:
                self._batch.append(self._held.popleft())
        return bool(self._batch)

    def _commit(self) -> None:
        db = self._db = self._db or self._exits.enter_context(store.writing(self._path))
        current, begun = self._id, []
        with database.explained(self._path), store.transaction(db):
            for part in self._batch:
                if part is None:
                    current = None
                    continue
                if current is None:
                    current = store.begin(db, self._recording)
                    begun.append(current)
                store.add(db, current, [part])
        self._id = current
        self.ids += begun
        self.stored_us += sum(p.ended_at - p.started_at for p in self._batch if isinstance(p, Bin))
        self._batch = []
