"""Each node's settings beside what the store knows of it."""

import dataclasses
import sqlite3
from typing import Any, NamedTuple

from ..store import database, latest
from ..store.status import NodeStatus, Statuses
from ..support.clocks import wall_clock_us
from . import silence
from .folder import Home
from .settings import NodeSettings
from .watcher import HomeWatcher


class NodeView(NamedTuple):
    settings: NodeSettings
    key_state: str
    status: NodeStatus
    interval_s: float  # the one that it really keeps

    @property
    def silent_after_s(self) -> int:
        least_s = silence.HEALTH_INTERVAL_S if self.status.sensor == "missing" else 0
        return silence.silent_after_s(self.settings, max(self.interval_s, least_s))

    def is_silent(self, now: int) -> bool:
        heard_at = self.status.last_contact_at
        expected = self.key_state == "enrolled"
        return bool(expected and heard_at and now - heard_at > self.silent_after_s * 1e6)


class Overview:
    """Reads one home again and again. `nodes` are those that its settings list, in order."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.watcher, self.follower = HomeWatcher(home), Statuses()
        self.statuses: dict[str, NodeStatus] = {}
        self.nodes: dict[str, NodeView] = {}

    def read(self, db: sqlite3.Connection) -> dict[str, NodeView]:
        self.watcher.read()
        self.statuses, self.nodes = self.follower.read(db), {}
        for name, settings in sorted(self.watcher.settings.value.nodes.items()):
            gaps_s = latest.gaps_s(db, self.follower.last_messages.get(name))
            self.nodes[name] = NodeView(
                settings,
                self.watcher.key_state(name),
                self.statuses.get(name) or NodeStatus(),
                silence.real_interval_s(self._home, name, settings, gaps_s),
            )
        return self.nodes


def overview(home: Home) -> dict[str, Any]:
    """`rejected` counts, by cause, the frames that belong to no listed node."""
    found, now = Overview(home), wall_clock_us()
    with database.reading(home.store_file) as db:
        nodes = [
            {"node": name, "state": node.key_state}
            | node.settings.model_dump(mode="json")
            | dataclasses.asdict(node.status)
            | {"silent": node.is_silent(now), "silent_after_s": node.silent_after_s}
            for name, node in found.read(db).items()
        ]
    return {"nodes": nodes, "rejected": found.statuses.get("", NodeStatus()).rejected}
