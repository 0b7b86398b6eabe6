"""The chores of a running home. Each has its own thread, and none can stop the observer."""

import asyncio
import logging
import sqlite3
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from ..home.folder import Home
from ..home.liveness import Liveness
from ..home.settings import Part, Secrets
from ..home.watcher import watched_settings
from ..store import database, retention, summaries
from ..support.clocks import wall_clock_us
from ..support.errors import UserError
from ..support.watched import Watched

_log = logging.getLogger(__name__)
# What `serve` reads only when it starts.
_OUTPUTS = ("home_assistant", "postgres", "feed", "alerts")
_SETTINGS_AT_START = ("prefix", "serve", "broker", "dashboard", "name", *_OUTPUTS)
_SECRETS_AT_START = (
    *("broker_password", "home_assistant_password", "dashboard_password"),
    *("postgres_password", "feed_password", "alerts_url", "alerts_token"),
)
_SETTINGS_S = 1
_SUMMARIES_S = 2
_LIVENESS_S = 10
_RETENTION_S = 3600
_PAUSE_S = 0.02  # between deletions, which leaves the store to the observer most of the time


Chore = tuple[str, float, Callable[[], None]]  # what it does, how often in seconds, and the doing


@asynccontextmanager
async def upkeep(home: Home, only: Part | None, liveness: Liveness) -> AsyncIterator[None]:
    stop = threading.Event()
    chores: list[Chore] = [("watch the settings", _SETTINGS_S, _restart_reminder(home))]
    if only is not Part.GATEWAY:
        chores += [
            ("watch for silent nodes", _LIVENESS_S, liveness.check),
            ("delete old readings", _RETENTION_S, lambda: _prune(home, stop)),
        ]
    async with _repeating(chores, stop):
        yield


def summarising(home: Home) -> AbstractAsyncContextManager[None]:
    """Every observer needs this, in an experiment too."""

    def summarise() -> None:
        with database.for_upkeep(home.store_file) as db:
            if summaries.is_due(db):
                summaries.catch_up(db)

    return _repeating([("summarise the store", _SUMMARIES_S, summarise)], threading.Event())


@asynccontextmanager
async def _repeating(chores: list[Chore], stop: threading.Event) -> AsyncIterator[None]:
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


def _restart_reminder(home: Home) -> Callable[[], None]:
    settings, secrets = watched_settings(home), Watched(home.secrets_file, home.secrets, Secrets())

    def read() -> dict[str, object]:
        values = vars(settings.current()) | vars(secrets.current())
        return {key: values[key] for key in (*_SETTINGS_AT_START, *_SECRETS_AT_START)}

    in_force, seen = read(), read()

    def remind() -> None:
        for key, value in read().items():
            if value not in (seen[key], in_force[key]):
                _log.warning("%s has changed, and takes effect when you restart `serve`", key)
            seen[key] = value

    return remind


def _prune(home: Home, stop: threading.Event) -> None:
    if not (days := home.settings().store.retention_days):
        return
    deleted = 0
    with database.for_upkeep(home.store_file) as db:
        for readings in retention.prune(db, days, wall_clock_us()):
            deleted += readings
            if stop.wait(_PAUSE_S):
                break
        for output in retention.held_back_by(db, days, wall_clock_us()):
            _log.warning("readings over %d days old are kept, since %s lacks them", days, output)
    if deleted:
        _log.info("deleted %d readings that were over %d days old", deleted, days)
