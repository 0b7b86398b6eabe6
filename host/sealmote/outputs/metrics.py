"""The home as Prometheus scrapes it. docs/home/outputs.md lists the metrics."""

import sqlite3
from collections.abc import Iterable

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from ..home.folder import Home
from ..home.overview import NodeView, Overview
from ..store import cursors, latest
from ..support.clocks import wall_clock_us

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_MARKS = ("node", "authenticated", "runtime", "sensor")
# By name: its help, and its labels. Those that end in _total are counters.
_FAMILIES = {
    "temperature_celsius": ("The latest temperature.", _MARKS),
    "humidity_percent": ("The latest relative humidity.", _MARKS),
    "pressure_pascals": ("The latest pressure.", _MARKS),
    "value": ("The latest value that an app declares.", (*_MARKS, "name", "unit")),
    "round_trip_seconds": ("The latest round trip, less the observer's hold.", _MARKS),
    "transport_seconds": ("The latest delay from node to observer.", _MARKS),
    "transport_bound_seconds": ("How far that delay may be off.", _MARKS),
    "last_contact_timestamp_seconds": ("When the node was last heard.", _MARKS),
    "silent": ("1 if the node is overdue.", ("node",)),
    "sensor_failed": ("1 if a sensor is missing, impossible or at fault.", _MARKS),
    "readings_stored_total": ("Readings that were stored.", _MARKS),
    # A late report from the node can lower it, so it is no counter.
    "readings_lost": ("Readings that were taken and will never arrive.", _MARKS),
    "rejected_frames_total": ("Refused frames. Strangers have no node.", ("node", "cause")),
    "output_lag_messages": ("Frames of readings that an output has yet to get.", ("output",)),
    "output_lag_seconds": ("The age of the oldest of those.", ("output",)),
}


class Metrics:
    """One thread at a time may use it."""

    def __init__(self, home: Home) -> None:
        self._overview = Overview(home)
        self._families: dict[str, CounterMetricFamily | GaugeMetricFamily] = {}

    def text(self, db: sqlite3.Connection) -> bytes:
        self._families = {
            name: (CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily)(
                f"sealmote_{name}", words, labels=labels
            )
            for name, (words, labels) in _FAMILIES.items()
        }
        for name, node in self._overview.read(db).items():
            if node.key_state == "enrolled" and node.status.last_contact_at:
                self._add_node(db, name, node)
        for name, status in self._overview.statuses.items():
            for cause, frames in status.rejected.items():
                self._add("rejected_frames_total", (name, cause), frames)
        now = wall_clock_us()
        for output, (messages, since) in cursors.lags(db).items():
            self._add("output_lag_messages", [output], messages)
            self._add("output_lag_seconds", [output], max(now - (since or now), 0), 1e-6)
        return generate_latest(self)

    def collect(self) -> Iterable[Metric]:
        return self._families.values()

    def _add_node(self, db: sqlite3.Connection, name: str, node: NodeView) -> None:
        status = node.status
        marks = (
            name,
            str(status.is_sealed).lower(),
            str(status.runtime or ""),
            str(status.sensor or ""),
        )
        self._add("silent", [name], is_silent := node.is_silent())
        self._add("last_contact_timestamp_seconds", marks, status.last_contact_at, 1e-6)
        self._add("readings_stored_total", marks, status.stored)
        self._add("readings_lost", marks, status.lost)
        self._add("sensor_failed", marks, status.has_failed_sensor)
        if is_silent:  # or its last values would be drawn as a level line for ever
            return
        self._add("temperature_celsius", marks, status.temperature_c)
        self._add("humidity_percent", marks, status.humidity_pct)
        self._add("pressure_pascals", marks, status.pressure_hpa, 100)
        for value in status.app.layout.values() if status.app else ():
            self._add(
                "value", (*marks, value.name, value.unit or ""), status.values.get(value.name)
            )
        delays = latest.suite_and_delays(db, status.last_message)
        for delay in "round_trip", "transport", "transport_bound":
            self._add(f"{delay}_seconds", marks, delays.get(f"{delay}_us"), 1e-6)

    def _add(self, name: str, labels: Iterable[str], value: float | None, scale: float = 1) -> None:
        if value is not None:
            self._families[name].add_metric(
                list(labels), value if scale == 1 else round(value * scale, 6)
            )
