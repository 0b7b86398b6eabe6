"""The whole home as it stands, read once for all who are watching."""

import sqlite3
import time
from collections import Counter
from typing import Any

from ...home.folder import Home
from ...home.overview import key_state
from ...home.settings import NodeSettings
from ...store import database
from ...store.progress import progress
from ...store.rows import SETTINGS
from ...store.status import NodeStatus, Statuses
from ...support.errors import UserError
from .causes import in_words

PAGE_NODES = 24
_FRESH_S = 0.5
_RESCAN_S = 30  # catches a key file that was changed in place
_SILENT_INTERVALS, _SILENT_GRACE_S = 3, 30

_MESSAGE = f"SELECT {', '.join(f's.{name}' for name in SETTINGS)}, boot_id, first_seq"
_MESSAGE += " FROM messages m JOIN setups s ON s.id = setup_id WHERE m.id = ?"
# The newest frames lack their timings, which travel in the next.
_DELAY = """
SELECT m.round_us - m.hold_us, m.transport_us, m.transport_bound_us
FROM readings r JOIN messages m ON m.id = r.message_id
WHERE r.boot_id = :boot AND r.seq BETWEEN :seq - 256 AND :seq AND m.transport_us IS NOT NULL
ORDER BY r.seq DESC LIMIT 1
"""
_UNFINISHED = """
SELECT e.name FROM trials t JOIN cells c ON c.id = cell_id
JOIN experiments e ON e.id = experiment_id WHERE state IN ('waiting', 'running')
ORDER BY state = 'running' DESC, e.id DESC LIMIT 1
"""


class Snapshot:
    """One thread at a time may use it."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._follower = Statuses()
        self._statuses: dict[str, NodeStatus] = {}
        self._nodes: dict[str, NodeSettings] = {}
        self._keys: dict[str, str] = {}
        self._problem: str | None = None
        self._stamp: list[int] = []
        self._rescan_at = self._stale_at = 0.0

    def page(self, find: str, page: int, chosen: str, now: int) -> dict[str, Any]:
        """Totals cover the home. Nodes are those of one page, and the chosen one."""
        with database.reading(self._home.store_file) as db:
            if time.monotonic() >= self._stale_at:
                self._read_settings()
                self._statuses = self._follower.read(db)
                self._stale_at = time.monotonic() + _FRESH_S
            states = {name: self._state(name, now) for name in self._nodes}
            found = [name for name in states if find in name or find == states[name]]
            pages = max(-(-len(found) // PAGE_NODES), 1)
            page = min(page, pages - 1)
            shown = found[page * PAGE_NODES :][:PAGE_NODES]
            chosen = chosen if chosen in states else next(iter(shown), "")
            experiment = db.execute(_UNFINISHED).fetchone()
            return {
                "now": now,
                "problem": self._problem,
                "states": Counter(states.values()),
                "stored": sum(status.stored for status in self._statuses.values()),
                "lost": sum(status.lost for status in self._statuses.values()),
                "page": page,
                "pages": pages,
                "nodes": [self._node(db, name, states[name]) for name in shown],
                "chosen": self._node(db, chosen, states[chosen]) if chosen else None,
                "rejected": _rejected(db),
                "experiment": progress(db, experiment[0], now) if experiment else None,
            }

    def _read_settings(self) -> None:
        paths = self._home.settings_file, self._home.keys_folder
        stamp = [path.stat().st_ctime_ns for path in paths if path.exists()]
        if stamp == self._stamp and time.monotonic() < self._rescan_at:
            return
        self._stamp, self._rescan_at = stamp, time.monotonic() + _RESCAN_S
        try:
            self._nodes, self._problem = dict(sorted(self._home.settings().nodes.items())), None
        except UserError as error:
            self._problem = str(error)
        self._keys = {name: key_state(self._home, name) for name in self._nodes}

    def _state(self, name: str, now: int) -> str:
        status = self._statuses.get(name)
        if self._keys[name] != "enrolled":
            return self._keys[name]
        if not status or status.last_contact_at is None:
            return "never seen"
        patience_s = _SILENT_INTERVALS * self._nodes[name].interval_s + _SILENT_GRACE_S
        if now - status.last_contact_at > patience_s * 1e6:
            return "silent"
        return "no sensor" if status.sensor == "missing" else "reporting"

    def _node(self, db: sqlite3.Connection, name: str, state: str) -> dict[str, Any]:
        """The suite is the one that carried the latest reading, or else the one that is set."""
        settings = self._nodes[name]
        suite, delay = [getattr(settings, key) for key in SETTINGS], None
        if message := db.execute(_MESSAGE, (self._follower.last_messages.get(name),)).fetchone():
            *suite, boot, seq = message
            delay = db.execute(_DELAY, {"boot": boot, "seq": seq}).fetchone()
        delays = ("round_trip_us", "transport_us", "transport_bound_us")
        return (
            {"node": name, "state": state}
            | settings.model_dump(include={"interval_s", "deep_sleep"})
            | vars(self._statuses.get(name) or NodeStatus())
            | dict(zip(SETTINGS, suite, strict=True))
            | dict(zip(delays, delay or (None,) * 3, strict=True))
        )


def _rejected(db: sqlite3.Connection) -> list[dict[str, Any]]:
    # With max(), SQLite takes `node` from the row that has the maximum.
    query = (
        "SELECT cause, sum(frames), max(last_at), node FROM rejections GROUP BY 1 ORDER BY 2 DESC"
    )
    return [
        {"cause": cause, "words": in_words(cause), "frames": frames, "last_at": at, "node": node}
        for cause, frames, at, node in db.execute(query)
    ]
