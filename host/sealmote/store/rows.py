"""Readings joined with the measurements of the message that carried them, as they are exported."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from . import database, tail


class Column(NamedTuple):
    name: str
    kind: type
    source: str
    free_text: bool = False  # a node chose it, so it may be any printable text


def _counts(*names: str) -> list[Column]:
    return [Column(name, int, f"r.{name}") for name in names]


def _about(*names: str) -> list[Column]:
    source = "CAST(json_extract(s.about, '$.{}') AS TEXT)"
    return [Column(name, str, source.format(name), free_text=True) for name in names]


SETTINGS = ("profile", "transport", "agreement", "curve", "cipher")
# Of the reading `r`, in the units of their names.
VALUES = {
    "temperature_c": "r.temperature_centi_c / 100.0",
    "humidity_pct": "r.humidity_milli_pct / 1000.0",
    "pressure_hpa": "r.pressure_deci_pa / 1000.0",
}
# Beyond the sensor's range by more than any offset or weather, as when its registers read zero.
# The view readings_in_units has the same bounds.
SENSOR_FAULT = (
    "ifnull(r.temperature_centi_c NOT BETWEEN -6000 AND 10500"
    " OR r.pressure_deci_pa NOT BETWEEN 200000 AND 1250000, 0)"
)
SOUND_VALUES = ", ".join(f"iif({SENSOR_FAULT}, NULL, {v}) AS {name}" for name, v in VALUES.items())
TIME_OR_ARRIVAL = "ifnull(r.taken_at, r.received_at)"
# Down to the millisecond, which before 1970 is away from zero.
_ISO_TIME = (
    "strftime('%Y-%m-%dT%H:%M:%fZ', (r.taken_at - (r.taken_at % 1000 + 1000) % 1000) / 1e6,"
    " 'unixepoch')"
)

# Users' scripts name these, so a later release may add columns at the end, and change none.
COLUMNS = [
    Column("node", str, "b.node"),
    Column("generation", int, "b.generation"),
    Column("boot", int, "b.boot + (b.reuse << 32)"),
    Column("seq", int, "r.seq"),
    Column("time", str, _ISO_TIME),
    *(Column(name, float, source) for name, source in VALUES.items()),
    *(Column(name, str, f"s.{name}") for name in SETTINGS),
    *_about("runtime", "sensor", "backend", "firmware"),
    Column("message", int, "r.message_id"),
    *_counts("readings", "resend", "node_key_us", "encrypt_us", "transport_us"),
    *_counts("transport_bound_us", "observer_key_us", "decrypt_us"),
    Column("round_trip_us", int, "r.round_us - r.hold_us"),
    *_counts("hold_us", "handshake_us", "payload_bytes", "frame_bytes", "envelope_bytes"),
    *_counts("ack_bytes", "ack_envelope_bytes", "handshake_bytes"),
    Column("authenticated", int, "b.profile = 'sealed'"),
    Column("experiment", str, "e.name"),
    Column("cell", int, "t.cell_id"),
    Column("block", int, "t.block"),
    Column("trial", int, "t.id"),
    Column(
        "analysed", int, "t.state = 'done' AND r.received_at >= t.started_at + 1000 * t.warmup_ms"
    ),
    Column("sensor_fault", int, SENSOR_FAULT),
]
NAMES = [column.name for column in COLUMNS]

# CROSS JOIN fixes the order of the loops, so that rows stream out with no sorting. A message's
# readings come in the order of their key, which is that of seq.
_SELECT = f"""
SELECT {", ".join(f"{column.source} AS {column.name}" for column in COLUMNS)},
    r.received_at, r.declared
FROM reading_log r
CROSS JOIN boot_log b ON b.id = r.boot_id
CROSS JOIN setups s ON s.id = r.setup_id
LEFT JOIN trials t ON t.id = b.trial_id
LEFT JOIN cells c ON c.id = t.cell_id
LEFT JOIN experiments e ON e.id = c.experiment_id
WHERE r.message_id BETWEEN :first AND :last
    AND (:nodes = '[]' OR b.node IN (SELECT value FROM json_each(:nodes)))
    AND (:experiment IS NULL OR e.name = :experiment)
    AND {TIME_OR_ARRIVAL} >= :since AND {TIME_OR_ARRIVAL} < :until
ORDER BY r.message_id
"""
# Format 1 has no index of hours, and gives one row with no hour.
_HOURS = """
SELECT min(first_message), max(last_message) FROM hours WHERE hour BETWEEN ?1 AND ?2
UNION ALL SELECT first_message, last_message FROM hours WHERE hour IS NULL
"""
_HOUR_US = 3600 * 10**6
MESSAGES_AT_ONCE = 2000


class Selection(NamedTuple):
    nodes: Sequence[str] = ()  # none means all
    since: int = -tail.END
    until: int = tail.END  # not included
    experiment: str | None = None


def select(db: sqlite3.Connection, node: str | None = None) -> Iterator[tuple[Any, ...]]:
    """COLUMNS, in the order of arrival, from one view of the store."""
    return (row[:-2] for row in between(db, Selection([node] if node else []), 0, tail.END))


def stream(
    path: Path, selection: Selection, after: int = 0, last: int = tail.END
) -> Iterator[tuple[Any, ...]]:
    """As `between` gives them, of the messages in that span that were there at the start.

    It holds no view of the store while the caller works, because SQLite's log grows for as long as
    anyone does, and the caller may be a pipe that nobody reads.
    """
    with database.reading(path) as db:
        last, spans = min(last, tail.end(db).message), _spans(db, selection)
    for first, span_last in spans:
        first = max(first, after + 1)
        while first <= min(span_last, last):
            with database.reading(path) as db:
                query = "SELECT ifnull(min(id), ?2) FROM message_log WHERE id >= ?1"
                (first,) = db.execute(query, (first, last + 1)).fetchone()
                upto = min(first + MESSAGES_AT_ONCE - 1, span_last, last)
                rows = between(db, selection, first, upto).fetchall()
            yield from rows
            first = upto + 1


def _spans(db: sqlite3.Connection, selection: Selection) -> list[tuple[int, int]]:
    """The ids to search: those that the index of hours gives, and all that it has not seen."""
    hours = selection.since // _HOUR_US, selection.until // _HOUR_US
    indexed = [row for row in db.execute(_HOURS, hours) if row[0] is not None]
    return [*indexed, (tail.cursor(db).message + 1, tail.END)]


def between(db: sqlite3.Connection, selection: Selection, first: int, last: int) -> sqlite3.Cursor:
    """COLUMNS of those messages' readings, then `received_at` and the declared values' JSON."""
    values = selection._asdict() | {"nodes": json.dumps(list(selection.nodes))}
    return db.execute(_SELECT, values | {"first": first, "last": last})
