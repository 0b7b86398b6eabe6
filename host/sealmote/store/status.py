"""Where each node stands now. The cost grows with neither readings nor boots."""

import json
import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from . import latest, tail, values
from .database import named_rows
from .steady_clock import SteadyClock, read_clock
from .values import App


@dataclass
class NodeStatus:
    """Counts cover all of the node's boots. The rest is the latest that is known."""

    stored: int = 0
    lost: int = 0
    held: int | None = None
    last_contact_at: int | None = None  # by the wall clock as it is now set
    started: str | None = None
    runtime: str | None = None
    sensor: str | None = None
    temperature_c: float | None = None
    humidity_pct: float | None = None
    pressure_hpa: float | None = None
    sensor_fault: bool = False  # its last reading was impossible, so those three are missing
    free_heap_bytes: int | None = None
    free_system_bytes: int | None = None
    signal_dbm: int | None = None
    counters: str | None = None  # a warning of key_states, for the key that was heard last
    rejected: dict[str, int] = field(default_factory=dict)
    values: dict[str, float | None] = field(default_factory=dict)  # of its app, by name
    app_faults: list[str] = field(default_factory=list)
    # For the home's own use
    app: App | None = None
    firmware: str | None = None
    is_sealed: bool = True  # its last reading
    heard_us: int | None = None  # the last contact, by the stopwatch
    last_message: int = 0
    gaps_s: list[float] = field(default_factory=list)  # between its latest readings

    @property
    def has_failed_sensor(self) -> bool:
        return self.sensor == "missing" or self.sensor_fault or bool(self.app_faults)

    def shown(self) -> dict[str, Any]:
        internal = "app", "firmware", "is_sealed", "heard_us", "last_message", "gaps_s"
        return {name: value for name, value in vars(self).items() if name not in internal}


_NODES = """
SELECT n.name, n.stored, n.taken, n.last_message, n.boot_id, b.about, b.started, b.next_seq,
    b.last_health, k.warning
FROM nodes n CROSS JOIN boot_log b ON b.id = n.boot_id
LEFT JOIN key_states k ON k.node = n.name AND k.generation = b.generation
"""
_HEALTH = """
SELECT steady_ms, received_at, taken, held, free_heap_bytes, free_system_bytes, signal_dbm
FROM health_log WHERE id = ? AND boot_id = ?
"""


def node_statuses(db: sqlite3.Connection) -> dict[str, NodeStatus]:
    """By node. Frames from names that were never enrolled are counted under the empty name."""
    clock, apps, statuses = read_clock(db), values.apps(db), {}
    changes = defaultdict(list)
    for boot in tail.changed_boots(db):
        changes[boot.node].append(boot)
    for node in list(named_rows(db, _NODES)):
        for boot in changes[node["name"]]:
            node["stored"] += boot.more_stored
            node["taken"] += boot.more_taken
            node["last_message"] = max(node["last_message"], boot.last_message)
            if boot.id == node["boot_id"]:
                node["next_seq"], node["last_health"] = boot.next_seq, boot.last_health
        about = json.loads(node["about"] or "{}")
        status = statuses[node["name"]] = NodeStatus(
            stored=node["stored"],
            started=node["started"],
            runtime=about.get("runtime"),
            sensor=about.get("sensor"),
            firmware=about.get("firmware"),
            counters=node["warning"],
            last_message=node["last_message"],
            app=apps.get(node["name"]),
        )
        contacts = _add_readings(db, status)
        if health := db.execute(_HEALTH, (node["last_health"], node["boot_id"])).fetchone():
            contacts.append(health[:2])
            taken, held = health[2:4]
            status.free_heap_bytes, status.free_system_bytes, status.signal_dbm = health[4:]
            # Readings leave a node in order, so those missing below next_seq will never come.
            status.held = max(min(held, taken - node["next_seq"]), 0)
        # What earlier boots still held went with their RAM.
        status.lost = max(node["taken"] - status.stored - (status.held or 0), 0)
        if contacts:
            _add_contact(status, clock, *max(contacts))
    for name, cause, frames in db.execute("SELECT node, cause, frames FROM rejections"):
        statuses.setdefault(name, NodeStatus()).rejected[cause] = frames
    return statuses


def _add_readings(db: sqlite3.Connection, status: NodeStatus) -> list[tuple[int, int]]:
    """Returns when its last message came, by both clocks."""
    readings = latest.newest_readings(db, status.last_message)
    if app := status.app:
        status.values = values.named(app.layout, readings[0].declared if readings else None)
        status.app_faults = app.faults
    if readings:
        newest = readings[0]
        status.temperature_c, status.humidity_pct = newest.temperature_c, newest.humidity_pct
        status.pressure_hpa, status.sensor_fault = newest.pressure_hpa, bool(newest.sensor_fault)
        status.is_sealed = bool(newest.sealed)
        status.gaps_s = latest.gaps_s(readings, app)
    query = "SELECT steady_ms, received_at FROM message_log WHERE id = ?"
    return db.execute(query, (status.last_message,)).fetchall()


def _add_contact(status: NodeStatus, clock: SteadyClock, steady_ms: int, at: int) -> None:
    status.heard_us = clock.on_stopwatch_us(steady_ms)
    status.last_contact_at = clock.on_wall_clock(steady_ms, at)
