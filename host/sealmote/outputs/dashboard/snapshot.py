"""The whole home as it stands, read once for all who are watching."""

import shlex
import sqlite3
import time
from collections import Counter
from typing import Any

from ...home.folder import Home
from ...home.overview import NodeView, Overview, declared
from ...store import latest, progress
from ...store.rows import SETTINGS
from .causes import in_words

PAGE_NODES = 24
_FRESH_S = 0.5


class Snapshot:
    """One thread at a time may use it."""

    def __init__(self, home: Home, allow_orders: bool = False) -> None:
        self._overview, self._allow_orders = Overview(home), allow_orders
        self._home_flag = shlex.join(["--home", str(home.folder.resolve())])
        self._stale_at = 0.0

    def forget(self) -> None:
        self._stale_at = 0.0

    def page(
        self, db: sqlite3.Connection, find: str, page: int, chosen: str, now: int
    ) -> dict[str, Any]:
        """Totals cover the home. Nodes are those of one page, and the chosen one."""
        home = self._overview
        if time.monotonic() >= self._stale_at:
            home.read(db)
            self._stale_at = time.monotonic() + _FRESH_S
        states = {name: _state(node) for name, node in home.nodes.items()}
        found = [
            name
            for name, node in home.nodes.items()
            if any(find in text.lower() for text in (name, states[name], node.settings.label or ""))
        ]
        pages = max(-(-len(found) // PAGE_NODES), 1)
        page = min(page, pages - 1)
        shown = found[page * PAGE_NODES :][:PAGE_NODES]
        chosen = chosen if chosen in states else next(iter(shown), "")
        return {
            "now": now,
            "home_flag": self._home_flag,
            "allow_orders": self._allow_orders,
            "problem": home.watcher.settings.fault,
            "states": Counter(states.values()),
            "stored": sum(status.stored for status in home.statuses.values()),
            "lost": sum(status.lost for status in home.statuses.values()),
            "page": page,
            "pages": pages,
            "nodes": [self._node(db, name, states[name]) for name in shown],
            "chosen": self._node(db, chosen, states[chosen]) if chosen else None,
            "rejected": [row | {"words": in_words(row["cause"])} for row in latest.rejections(db)],
            "experiment": progress.of_unfinished(db, now),
        }

    def _node(self, db: sqlite3.Connection, name: str, state: str) -> dict[str, Any]:
        """The suite is the one that carried the latest reading, or else the one that is set."""
        node = self._overview.nodes[name]
        return (
            {"node": name, "state": state, "interval_s": node.interval_s}
            | node.settings.model_dump(include={"label", "bme280", "deep_sleep", *SETTINGS})
            | node.status.shown()
            | node.derived()
            | {"declared": declared(db, name, node.status)}
            | {"update": self._overview.update(db, name)}
            | dict.fromkeys(("round_trip_us", "transport_us", "transport_bound_us"))
            | latest.suite_and_delays(db, node.status.last_message)
        )


def _state(node: NodeView) -> str:
    if node.key_state != "enrolled":
        return node.key_state
    if node.status.last_contact_at is None:
        return "never seen"
    if node.is_silent():
        return "silent"
    if node.status.sensor_fault:
        return "sensor fault"
    if node.status.app_faults:
        return "app fault"
    return "no sensor" if node.status.sensor == "missing" else "reporting"
