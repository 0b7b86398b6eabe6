"""The chores of a running home. Each has its own thread, and none can stop the observer."""

import asyncio
import logging
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing

from ..home.folder import Home
from ..home.liveness import Attendance
from ..store import database, retention
from ..support.errors import UserError

_log = logging.getLogger(__name__)
_ATTENDANCE_S = 10
_RETENTION_S = 3600
_PAUSE_S = 0.02  # between deletions, which leaves the store to the observer most of the time


@asynccontextmanager
async def upkeep(home: Home) -> AsyncIterator[None]:
    stop, attendance = threading.Event(), Attendance(home)
    chores = [
        ("watch for silent nodes", _ATTENDANCE_S, lambda: attendance.check(time.monotonic())),
        ("delete old readings", _RETENTION_S, lambda: _prune(home, stop)),
    ]
    threads = [threading.Thread(target=_repeat, args=(stop, *chore)) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            await asyncio.to_thread(thread.join)


def _repeat(stop: threading.Event, what: str, every_s: float, chore: Callable[[], None]) -> None:
    last_fault = ""
    while not stop.is_set():
        try:
            chore()
            last_fault = ""
        except (UserError, OSError, sqlite3.Error) as error:
            if str(error) != last_fault:
                _log.warning("cannot %s: %s", what, last_fault := str(error))
        stop.wait(every_s)


def _prune(home: Home, stop: threading.Event) -> None:
    if not (days := home.settings().store.retention_days):
        return
    deleted = 0
    with closing(database.open_for_writing(home.store_file)) as db:
        # No waiting for the disk under the lock: a deletion that a power cut undoes is done again.
        db.execute("PRAGMA synchronous = NORMAL")
        for readings in retention.prune(db, days, time.time_ns() // 1000):
            deleted += readings
            if stop.wait(_PAUSE_S):
                break
    if deleted:
        _log.info("deleted %d readings that were over %d days old", deleted, days)
