"""Each node's settings beside what the store knows of it."""

import sqlite3
from typing import Any, NamedTuple

from ..store import database, latest, orders
from ..store.status import NodeStatus, node_statuses
from ..support.clocks import stopwatch_us
from . import silence
from .derived import derive
from .folder import Home
from .settings import NodeSettings
from .update_state import Standing, read_once, standing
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

    def derived(self) -> dict[str, float | None]:
        status = self.status
        return derive(self.settings, status.temperature_c, status.humidity_pct, status.pressure_hpa)

    def differences(self, db: sqlite3.Connection) -> dict[str, Any]:
        """What the node runs with, where its settings say otherwise. Experiments change a lab's."""
        if self.settings.lab:
            return {}
        facts = latest.suite(db, self.status.last_message)
        facts["interval_s"] = silence.other_interval_s(self.settings, self.status.gaps_s)
        return {k: v for k, v in facts.items() if v not in (None, getattr(self.settings, k))}

    def is_silent(self, since_us: int | None = None) -> bool:
        """`since_us` is by the stopwatch. No silence before it counts."""
        heard_us = self.status.heard_us
        if heard_us is None or self.key_state != "enrolled":
            return False
        return stopwatch_us() - max(heard_us, since_us or heard_us) > self.silent_after_s * 1e6


class Overview:
    """Reads one home again and again. `nodes` are those that its settings list, in order."""

    def __init__(self, home: Home) -> None:
        self._home = self._as_read = home
        self.watcher = HomeWatcher(home)
        self.statuses: dict[str, NodeStatus] = {}
        self.nodes: dict[str, NodeView] = {}

    def read(self, db: sqlite3.Connection) -> dict[str, NodeView]:
        self.watcher.read()
        self._as_read = read_once(self._home, self.watcher.settings.value)
        self.statuses, self.nodes = node_statuses(db), {}
        for name, settings in sorted(self.watcher.settings.value.nodes.items()):
            status = self.statuses.get(name) or NodeStatus()
            self.nodes[name] = NodeView(
                settings,
                self.watcher.key_state(name),
                status,
                silence.real_interval_s(self._home, name, settings, status.gaps_s),
            )
        return self.nodes

    def update(self, db: sqlite3.Connection, name: str) -> dict[str, Any]:
        if (node := self.nodes[name]).key_state != "enrolled":
            return Standing().shown()
        return standing(self._as_read, db, name, node.status).shown()


def overview(home: Home) -> dict[str, Any]:
    """`rejected` counts, by cause, the frames that belong to no listed node."""
    found = Overview(home)
    with database.reading(home.store_file) as db:
        nodes = [
            _listed(db, name, node) | {"update": found.update(db, name)}
            for name, node in found.read(db).items()
        ]
    return {"nodes": nodes, "rejected": found.statuses.get("", NodeStatus()).rejected}


def _listed(db: sqlite3.Connection, name: str, node: NodeView) -> dict[str, Any]:
    wanted, facts = node.settings.model_dump(mode="json"), node.differences(db)
    return (
        {"node": name, "state": node.key_state}
        | wanted
        | facts
        | {"wanted": {key: wanted[key] for key in facts}}
        | node.status.shown()
        | node.derived()
        | {"silent": node.is_silent(), "silent_after_s": node.silent_after_s}
        | {"declared": declared(db, name, node.status)}
    )


def declared(db: sqlite3.Connection, name: str, status: NodeStatus) -> list[dict[str, Any]]:
    """Each value of its app, with the state that the node reported, and the last order for it."""
    if not status.app:
        return []
    last = {order.name: order for order in reversed(orders.latest(db, name))}
    return [
        value._asdict()
        | {"value": (state := status.values.get(value.name)), "shown": value.in_words(state)}
        | {"order": described(last[value.name]) if value.name in last else None}
        for value in status.app.layout.values()
    ]


def described(order: orders.Order) -> dict[str, Any]:
    fields = {key: getattr(order, key) for key in ("node", "name", "value", "state", "queued_at")}
    left_s = round(order.left_ms / 1000) if order.is_open else None
    return fields | {"expires_in_s": left_s, "words": f"{order} {orders.STATES[order.state]}"}
