"""What each value of a node is. Export, commands, the dashboard and Home Assistant all ask here."""

import json
import sqlite3
from typing import NamedTuple

from .database import into


class Value(NamedTuple):
    kind: str  # "sensor", "binary_sensor", "switch", "number" or "button"
    name: str
    unit: str | None = None
    decimals: int | None = None
    device_class: str | None = None
    low: float | None = None
    high: float | None = None
    step: float | None = None

    @property
    def takes_orders(self) -> bool:
        return not self.kind.endswith("sensor")

    @property
    def is_on_or_off(self) -> bool:
        return self.kind in ("binary_sensor", "switch")

    def in_words(self, value: float | None) -> str:
        if self.kind == "button":
            return "press"
        if value is None:
            return "unknown"
        if self.is_on_or_off:
            return "on" if value else "off"
        number = f"{value:.12g}" if self.decimals is None else f"{value:.{self.decimals}f}"
        return f"{number} {self.unit}" if self.unit else number


BME280 = (
    Value("sensor", "temperature_c", "°C", 1, "temperature"),
    Value("sensor", "humidity_pct", "%", 0, "humidity"),
    Value("sensor", "pressure_hpa", "hPa", 1, "atmospheric_pressure"),
)
Layout = dict[int, Value]  # by id, in the order of their declaring


class App(NamedTuple):
    """What a node last said of its app."""

    layout: Layout
    interval_s: float
    faults: list[str]


_FIELDS = ", ".join(f"d.{field}" for field in Value._fields)
_LAYOUT = f"""
SELECT d.id, {_FIELDS} FROM layouts l, json_each(l.declarations) j
CROSS JOIN declarations d ON d.id = j.value WHERE l.id = ? ORDER BY j.key
"""
_FIND = f"SELECT id FROM declarations WHERE node = ? AND {' IS ? AND '.join(Value._fields)} IS ?"
_APPS = "SELECT name, layout_id, interval_ms, faults FROM nodes WHERE layout_id IS NOT NULL"


def apps(db: sqlite3.Connection) -> dict[str, App]:
    return {
        node: App(layout(db, layout_id), interval_ms / 1000, fault_lines(faults))
        for node, layout_id, interval_ms, faults in db.execute(_APPS).fetchall()
    }


def fault_lines(faults: bytes | None) -> list[str]:
    lines = (faults or b"").decode(errors="replace").split("\n")
    return ["".join(c if c.isprintable() else "?" for c in line) for line in lines if line]


def layout(db: sqlite3.Connection, layout_id: int) -> Layout:
    return {row[0]: Value(*row[1:]) for row in db.execute(_LAYOUT, (layout_id,))}


def ever_declared(db: sqlite3.Connection) -> list[tuple[int, str, Value]]:
    """Each with its id and its node, oldest first."""
    query = f"SELECT d.id, d.node, {_FIELDS} FROM declarations d ORDER BY d.id"
    return [(row[0], row[1], Value(*row[2:])) for row in db.execute(query)]


def named(layout: Layout, declared: str | None) -> dict[str, float | None]:
    """A reading's values. One that has been declared otherwise since is missing."""
    by_id = json.loads(declared or "{}")
    return {v.name: by_id.get(str(key)) for key, v in layout.items() if v.kind != "button"}


class AppWriter:
    """The observer's part, inside its transactions."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._layouts: dict[tuple[str, bytes], tuple[int, Layout]] = {}
        self._current: dict[str, tuple[int, int]] = {}

    def load(self) -> None:
        self._layouts.clear()
        self._current = {row[0]: row[1:3] for row in self._db.execute(_APPS)}

    def find(self, node: str, digest: bytes) -> tuple[int, Layout] | None:
        if (node, digest) not in self._layouts:
            query = "SELECT id FROM layouts WHERE (node, digest) = (?, ?)"
            if row := self._db.execute(query, (node, digest)).fetchone():
                self._layouts[node, digest] = row[0], layout(self._db, row[0])
        return self._layouts.get((node, digest))

    def run(self, node: str, digest: bytes, declared: list[Value], interval_ms: int) -> Layout:
        """Notes that the node has this app now."""
        if not (found := self.find(node, digest)):
            ids = json.dumps([self._declare(node, value) for value in declared])
            insert = "INSERT " + into("layouts", "node", "digest", "declarations")
            self._db.execute(insert, (node, digest, ids))
            return self.run(node, digest, declared, interval_ms)
        if self._current.get(node) != (current := (found[0], interval_ms)):
            query = "UPDATE nodes SET (layout_id, interval_ms) = (?, ?) WHERE name = ?"
            self._db.execute(query, (*current, node))
            self._current[node] = current
        return found[1]

    def run_none(self, node: str) -> None:
        if self._current.pop(node, None):
            query = "UPDATE nodes SET (layout_id, faults) = (NULL, NULL) WHERE name = ?"
            self._db.execute(query, (node,))

    def any_runs(self) -> bool:
        return bool(self._current)

    def faults(self, node: str) -> bytes:
        row = self._db.execute("SELECT faults FROM nodes WHERE name = ?", (node,)).fetchone()
        return (row and row[0]) or b""

    def note_faults(self, node: str, faults: bytes) -> None:
        self._db.execute("UPDATE nodes SET faults = ? WHERE name = ?", (faults, node))

    def _declare(self, node: str, value: Value) -> int:
        if row := self._db.execute(_FIND, (node, *value)).fetchone():
            return int(row[0])
        insert = "INSERT " + into("declarations", "node", *Value._fields)
        return self._db.execute(insert, (node, *value)).lastrowid or 0
