"""Readings joined with the measurements of the message that carried them, as they are exported."""

import sqlite3
from typing import NamedTuple


class Column(NamedTuple):
    name: str
    kind: type
    source: str
    free_text: bool = False  # a node chose it, so it may be any printable text


def _counts(*names: str) -> list[Column]:
    return [Column(name, int, f"m.{name}") for name in names]


def _about(*names: str) -> list[Column]:
    source = "CAST(json_extract(s.about, '$.{}') AS TEXT)"
    return [Column(name, str, source.format(name), free_text=True) for name in names]


SETTINGS = ("profile", "transport", "agreement", "curve", "cipher")
# Of the reading `r`, in the units of their names.
VALUES = {
    "temperature_c": "r.temperature / 100.0",
    "humidity_pct": "r.humidity / 1000.0",
    "pressure_hpa": "r.pressure / 1000.0",
}
NAMED_VALUES = ", ".join(f"{source} AS {name}" for name, source in VALUES.items())
_ISO_TIME = (
    "strftime('%Y-%m-%dT%H:%M:%S', r.taken_at / 1000000, 'unixepoch')"
    " || printf('.%03dZ', r.taken_at / 1000 % 1000)"
)

# Users' scripts name these, so a later release may add columns at the end, and change none.
COLUMNS = [
    Column("node", str, "b.node"),
    Column("generation", int, "b.generation"),
    Column("boot", int, "b.boot"),
    Column("seq", int, "r.seq"),
    Column("time", str, _ISO_TIME),
    *(Column(name, float, source) for name, source in VALUES.items()),
    *(Column(name, str, f"s.{name}") for name in SETTINGS),
    *_about("runtime", "sensor", "backend", "firmware"),
    Column("message", int, "m.id"),
    *_counts("readings", "resend", "node_key_us", "encrypt_us", "transport_us"),
    *_counts("transport_bound_us", "observer_key_us", "decrypt_us"),
    Column("round_trip_us", int, "m.round_us - m.hold_us"),
    *_counts("hold_us", "handshake_us", "payload_bytes", "frame_bytes", "envelope_bytes"),
    *_counts("ack_bytes", "ack_envelope_bytes", "handshake_bytes"),
    Column("authenticated", int, "b.profile = 'sealed'"),
    Column("experiment", str, "e.name"),
    Column("cell", int, "t.cell_id"),
    Column("block", int, "t.block"),
    Column("trial", int, "t.id"),
    Column(
        "analysed", int, "t.state = 'done' AND m.received_at >= t.started_at + 1000 * t.warmup_ms"
    ),
]
NAMES = [column.name for column in COLUMNS]

# CROSS JOIN fixes the order of the loops, so that rows stream out with no sorting.
_SELECT = f"""
SELECT {", ".join(f"{column.source} AS {column.name}" for column in COLUMNS)}
FROM messages m
CROSS JOIN boots b ON b.id = m.boot_id
CROSS JOIN setups s ON s.id = m.setup_id
CROSS JOIN readings r ON r.boot_id = m.boot_id AND r.message_id = m.id
    AND r.seq BETWEEN m.first_seq AND m.first_seq + m.readings - 1
LEFT JOIN trials t ON t.id = b.trial_id
LEFT JOIN cells c ON c.id = t.cell_id
LEFT JOIN experiments e ON e.id = c.experiment_id
WHERE :node IS NULL OR b.node = :node
ORDER BY m.id, r.seq
"""


def select(db: sqlite3.Connection, node: str | None = None) -> sqlite3.Cursor:
    """In the order of arrival."""
    return db.execute(_SELECT, {"node": node})
