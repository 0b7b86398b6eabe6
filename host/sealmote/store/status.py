"""Where each node stands now. The cost does not grow with the number of readings."""

import json
import sqlite3
from dataclasses import dataclass, field, replace

from .about import FREE_SYSTEM
from .rows import NAMED_VALUES


@dataclass
class NodeStatus:
    """Counts cover all of the node's boots. The rest is the latest that is known."""

    stored: int = 0
    lost: int = 0
    held: int | None = None
    last_contact_at: int | None = None
    started: str | None = None
    runtime: str | None = None
    sensor: str | None = None
    temperature_c: float | None = None
    humidity_pct: float | None = None
    pressure_hpa: float | None = None
    free_heap_bytes: int | None = None
    free_system_bytes: int | None = None
    signal_dbm: int | None = None
    rejected: dict[str, int] = field(default_factory=dict)


_BOOTS = f"""
SELECT b.id, b.node, b.profile, b.about, b.started, b.stored, b.last_message,
    r.seq + 1 AS delivered, m.received_at, {NAMED_VALUES},
    h.received_at AS health_at, h.taken, h.held, h.dropped, h.free_heap_bytes, h.signal_dbm
FROM boots b
LEFT JOIN messages m ON m.id = b.last_message
LEFT JOIN readings r
    ON r.boot_id = b.id AND r.seq = (SELECT max(seq) FROM readings WHERE boot_id = b.id)
LEFT JOIN health h
    ON h.boot_id = b.id
    AND h.received_at = (SELECT max(received_at) FROM health WHERE boot_id = b.id)
WHERE b.id IN (SELECT value FROM json_each(:open) UNION ALL SELECT id FROM boots WHERE id > :seen)
ORDER BY b.id
"""


def node_statuses(db: sqlite3.Connection) -> dict[str, NodeStatus]:
    """By node. Frames from names that were never enrolled are counted under the empty name."""
    return Statuses().read(db)


class Statuses:
    """Reads one store again and again. A boot that is over is read only the first time."""

    def __init__(self) -> None:
        self._over: dict[str, NodeStatus] = {}
        self._open: list[int] = []
        self._seen = self._known = 0  # the highest boot id, and how many boots there were
        self.last_messages: dict[str, int] = {}  # by node: the id of the one its values came in

    def read(self, db: sqlite3.Connection) -> dict[str, NodeStatus]:
        (known,) = db.execute("SELECT count(*) FROM boots").fetchone()
        (new,) = db.execute("SELECT count(*) FROM boots WHERE id > ?", (self._seen,)).fetchone()
        if known - new != self._known:  # retention has merged old boots
            self._over, self._open, self._seen = {}, [], 0
        cursor = db.cursor()
        cursor.row_factory = sqlite3.Row
        over, seen = {node: replace(status) for node, status in self._over.items()}, self._seen
        open_boots: dict[str, list[sqlite3.Row]] = {}
        for boot in cursor.execute(_BOOTS, {"open": json.dumps(self._open), "seen": seen}):
            node, seen = boot["node"], max(seen, boot["id"])
            boots = open_boots.setdefault(node, [])
            # Only a sealed boot ends others. The last stays open, for an old key may still work.
            while boot["profile"] == "sealed" and len(boots) > 1:
                _add_boot(over.setdefault(node, NodeStatus()), boots.pop(0))
            boots.append(boot)
            if boot["delivered"]:
                self.last_messages[node] = boot["last_message"]
        self._over, self._seen, self._known = over, seen, known
        self._open = [boot["id"] for boots in open_boots.values() for boot in boots]

        statuses = {node: replace(status, rejected={}) for node, status in over.items()}
        for node, boots in open_boots.items():
            for boot in boots:
                _add_boot(statuses.setdefault(node, NodeStatus()), boot)
        for node, cause, frames in db.execute("SELECT node, cause, frames FROM rejections"):
            statuses.setdefault(node, NodeStatus()).rejected[cause] = frames
        return statuses


def _add_boot(status: NodeStatus, boot: sqlite3.Row) -> None:
    # Readings leave a node in order, so those missing below this number will never come.
    settled = max(boot["delivered"] or 0, (boot["taken"] or 0) - (boot["held"] or 0))
    # What the boot before still held went with its RAM.
    status.lost += (status.held or 0) + settled - boot["stored"]
    status.stored += boot["stored"]
    status.held = None if boot["taken"] is None else max(boot["taken"] - settled, 0)
    status.last_contact_at = max(boot["received_at"] or 0, boot["health_at"] or 0) or None
    status.started = boot["started"]
    about = json.loads(boot["about"] or "{}")
    status.runtime, status.sensor = about.get("runtime"), about.get("sensor")
    status.free_heap_bytes, status.signal_dbm = boot["free_heap_bytes"], boot["signal_dbm"]
    free_system = about.get(FREE_SYSTEM)  # a node's own description could put text here
    status.free_system_bytes = free_system if isinstance(free_system, int) else None
    if boot["delivered"]:
        status.temperature_c = boot["temperature_c"]
        status.humidity_pct = boot["humidity_pct"]
        status.pressure_hpa = boot["pressure_hpa"]
