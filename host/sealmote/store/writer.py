"""All that an observer writes."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..support.errors import UserError
from . import boots, database, orders, renaming, summaries, tail
from .boots import Boot, BootName
from .database import into
from .installs import InstallWriter
from .key_states import WARNINGS, KeyStates
from .steady_clock import read_clock
from .trials import Trials
from .values import AppWriter

_log = logging.getLogger(__name__)
# Taken at, 0.01 degC, 0.001 %RH, 0.1 Pa, and the JSON of its declared values
Reading = tuple[int | str | None, ...]


class Setup(NamedTuple):
    profile: str
    transport: str
    agreement: str | None
    curve: str | None
    cipher: str | None
    about: str | None


class Message(NamedTuple):
    received_at: int
    first_seq: int
    readings: int
    resend: bool
    payload_bytes: int
    frame_bytes: int
    envelope_bytes: int | None
    ack_bytes: int | None
    ack_envelope_bytes: int | None
    decrypt_us: int | None
    handshake_bytes: int | None = None
    handshake_us: int | None = None
    node_key_us: int | None = None
    observer_key_us: int | None = None


class Timings(NamedTuple):
    encrypt_us: int | None
    sent_ticks: int | None
    round_us: int | None
    hold_us: int | None
    transport_us: int | None
    transport_bound_us: int | None


@dataclass(slots=True)
class _Node:
    last_message: int = 0
    boot_id: int | None = None  # as `nodes` has it
    # Each profile's latest boot number, with the starts that had it, newest first
    starts: dict[str, list[Boot]] = field(default_factory=dict)


_READING = ("taken_at", "temperature_centi_c", "humidity_milli_pct", "pressure_deci_pa", "declared")
_NO_READING = (None,) * len(_READING)
_ROOM = bytes(16)  # what the timings of most exchanges take
_ADD_MESSAGE = "INSERT " + into(
    "message_log",
    *("id", "previous", "steady_ms", "run_id", "boot_id", "setup_id", "added", "room"),
    *Message._fields,
    *_READING,
)
_ADD_BATCHED = "INSERT " + into("batch_log", "message_id", "seq", *_READING)
_ADD_TIMINGS = (
    f"UPDATE message_log SET {' = ?, '.join(Timings._fields)} = ?, room = NULL WHERE id = ?"
)
_ADD_HEALTH = "INSERT " + into(
    "health_log",
    *("boot_id", "steady_ms", "received_at", "taken", "dropped", "held"),
    *("free_heap_bytes", "signal_dbm", "free_system_bytes"),
)
_HEARD = """
INSERT INTO nodes (name, boot_id) VALUES (?, ?) ON CONFLICT DO UPDATE SET boot_id = excluded.boot_id
"""
_FIND_SETUP = f"SELECT id FROM setups WHERE {' IS ? AND '.join(Setup._fields)} IS ?"
_ADD_SETUP = "INSERT " + into("setups", *Setup._fields)
_REMEMBERED_SETUPS = 4096
KEPT_REJECTED_FRAMES = 3
_THIN_REJECTED = f"""
DELETE FROM rejected_frames WHERE node = ?1 AND rowid NOT IN (
    SELECT rowid FROM rejected_frames WHERE node = ?1
    ORDER BY rowid DESC LIMIT {KEPT_REJECTED_FRAMES}
)
"""


class Writer:
    """Opening it begins a run. Writes belong inside `transaction`."""

    def __init__(self, path: Path, now: int, version: str, backend: str, broker: str) -> None:
        self._path = path
        db = self._db = database.open_for_writing(path)
        summaries.catch_up(db)
        self._clock = read_clock(db, starting=True)
        self._clock.save(db, running=True)
        self._run = self._insert(
            "INSERT INTO runs (started_at, version, backend, broker) VALUES (?, ?, ?, ?)",
            (now, version, backend, broker),
        )
        self._files = database.identity(path)
        self.trials, self.keys = Trials(db), KeyStates(db)
        self.apps, self.orders = AppWriter(db), orders.OrderWriter(db)
        self.installs = InstallWriter(db)
        self._now_ms = 0
        # Rows wait here for the commit, since one call for many is cheaper. Order matters.
        self._waiting: dict[str, list[tuple[object, ...]]] = {
            statement: [] for statement in (_ADD_MESSAGE, _ADD_BATCHED, _ADD_TIMINGS, _ADD_HEALTH)
        }
        self._setups: dict[Setup, int] = {}
        self._nodes: dict[str, _Node] = {}
        self._last_message = 0
        self._load()

    def close(self, now: int) -> None:
        try:
            self._clock.save(self._db, running=False)
            self._db.execute("UPDATE runs SET stopped_at = ? WHERE id = ?", (now, self._run))
        finally:
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """When it ends without an exception, all that it wrote is on the disk, in the home."""
        try:
            self._db.execute("BEGIN IMMEDIATE")
            self._now_ms = self._clock.now_ms()
            yield
            self._flush()
            self._db.execute("COMMIT")
        except BaseException:
            self._db.rollback()
            self._load()
            raise
        if database.identity(self._path) != self._files:
            with suppress(sqlite3.DatabaseError):  # if only the log has gone, this saves its rows
                self._db.execute("PRAGMA wal_checkpoint(FULL)")
            raise UserError(
                f"{self._path} was deleted, moved or replaced while in use; start `serve` again."
                " Nodes keep what was not stored"
            )

    def is_described(self, name: BootName, key_id: str | None) -> bool:
        self._flush()
        known = self._node(name.node).starts.get(name.profile)
        if not known or known[0].name != name:
            known = boots.with_number(self._db, name, 0)
        return any(boot.about and boot.key_id in (key_id, None) for boot in known[:1])

    def boot(self, name: BootName, trial_id: int | None = None, key_id: str | None = None) -> Boot:
        """The latest start under that name and key."""
        node = self._node(name.node)
        starts = node.starts.get(name.profile)
        if not starts or starts[0].name != name:
            self._flush()
            starts = node.starts[name.profile] = boots.with_number(
                self._db, name, node.last_message
            )
        if not starts or starts[0].key_id not in (key_id, None):
            reuse = starts[0].reuse + 1 if starts else 0
            new = Boot(name, 0, reuse, key_id, trial_id, None, self._last_message + 1)
            starts[:] = [boots.add(self._db, new)]
        return self._heard(starts[0])

    def start_again(self, boot: Boot) -> Boot:
        """For a node that has begun afresh under that boot's number."""
        name = boot.name
        if name.profile == "sealed":
            _log.warning("%s: %s", name.node, WARNINGS["went_back"])
            self.keys.warn(name.node, name.generation, "went_back")
        new = replace(boot, reuse=boot.reuse + 1, first_message=self._last_message + 1)
        new.last_message = new.next_seq = 0
        starts = self._node(name.node).starts[name.profile]
        starts[:] = [boots.add(self._db, new), *starts[: boots.MOST_REUSES]]
        return self._heard(new)

    def newest_boot(self, node: str, generation: int, profile: str) -> int:
        query = "SELECT max(boot) FROM boot_log WHERE (node, generation, profile) = (?, ?, ?)"
        return self._db.execute(query, (node, generation, profile)).fetchone()[0] or 0

    def sealed_about(self, node: str, generation: int) -> str | None:
        """The node's latest authenticated description of itself."""
        row = self._db.execute(
            "SELECT about FROM boot_log WHERE (node, generation, profile) = (?, ?, 'sealed')"
            " AND about IS NOT NULL ORDER BY boot DESC, reuse DESC LIMIT 1",
            (node, generation),
        ).fetchone()
        return str(row[0]) if row else None

    def describe(self, boot: Boot, about: str) -> None:
        boot.about = about
        self._db.execute("UPDATE boot_log SET about = ? WHERE id = ?", (about, boot.id))
        if boot.name.profile == "sealed":
            query = "UPDATE nodes SET sealed_about = ? WHERE name = ?"
            self._db.execute(query, (about, boot.name.node))

    def note_start(self, boot: Boot, cause: str) -> None:
        self._db.execute("UPDATE boot_log SET started = ? WHERE id = ?", (cause, boot.id))

    def add_health(
        self,
        boot: Boot,
        received_at: int,
        health: Iterable[int | None],
        free_system_bytes: int | None = None,
    ) -> None:
        row = boot.id, self._now_ms, received_at, *health, free_system_bytes
        self._waiting[_ADD_HEALTH].append(row)

    def add_message(
        self, boot: Boot, setup: Setup, message: Message, readings: Sequence[Reading]
    ) -> int:
        """Stores those readings that are new, and returns the message's id."""
        node, first = self._nodes[boot.name.node], message.first_seq
        new: Sequence[int] = range(first, first + len(readings))
        if first < boot.next_seq or (message.resend and boot.reuse):
            self._flush()
            others = node.starts[boot.name.profile][1:] if message.resend else []
            offered = {seq: reading[1:] for seq, reading in enumerate(readings, first)}
            new, name_is_taken = boots.sort_out(self._db, boot, others, offered)
            if name_is_taken:
                boot = self.start_again(boot)
        message_id = self._last_message = self._last_message + 1
        if len(readings) == 1:
            inline = readings[0] if new else _NO_READING
        else:
            inline = _NO_READING
            self._waiting[_ADD_BATCHED] += [
                (message_id, seq, *readings[seq - first]) for seq in new
            ]
        setup_id = self._setups.get(setup) or self._add_setup(setup)
        ids = message_id, node.last_message, self._now_ms, self._run, boot.id, setup_id
        self._waiting[_ADD_MESSAGE].append((*ids, len(new), _ROOM, *message, *inline))
        node.last_message = boot.last_message = message_id
        boot.next_seq = max(boot.next_seq, first + len(readings))
        return message_id

    def add_timings(self, message_id: int, timings: Timings) -> None:
        self._waiting[_ADD_TIMINGS].append((*timings, message_id))

    def add_rejections(self, counts: Mapping[tuple[str, str], int], now: int) -> None:
        """`counts` is by node and cause."""
        self._db.executemany(
            f"INSERT {into('rejections', 'node', 'cause', 'frames', 'last_at')}"
            " ON CONFLICT (node, cause)"
            " DO UPDATE SET frames = frames + excluded.frames, last_at = excluded.last_at",
            [(node, cause, count, now) for (node, cause), count in counts.items()],
        )

    def add_rejected_frames(self, node: str, frames: Iterable[tuple[int, bytes, int, str]]) -> None:
        """Each is its time of arrival, its first bytes, its size and the cause."""
        insert = "INSERT " + into(
            "rejected_frames", "node", "received_at", "start", "size", "cause"
        )
        self._db.executemany(insert, [(node, *frame) for frame in frames])
        self._db.execute(_THIN_REJECTED, (node,))

    def rename(self, old: str, new: str) -> None:
        """First in its transaction."""
        if renaming.rename(self._db, old, new):
            self._load()

    def unsettled_orders(self) -> list[orders.Order]:
        return orders.unsettled(self._db) if self.apps.any_runs() else []

    def _load(self) -> None:
        """Forgets all that a rollback may have undone."""
        for rows in self._waiting.values():
            rows.clear()
        self._setups.clear()
        self.keys.forget()
        self.apps.load()
        self._last_message = tail.end(self._db).message
        self._nodes = {name: _Node(last) for name, last in tail.last_messages(self._db).items()}

    def _flush(self) -> None:
        for statement, rows in self._waiting.items():
            if rows:
                self._db.executemany(statement, rows)
                rows.clear()

    def _node(self, name: str) -> _Node:
        return self._nodes.get(name) or self._nodes.setdefault(name, _Node())

    def _heard(self, boot: Boot) -> Boot:
        node = self._nodes[boot.name.node]
        if node.boot_id != boot.id:
            self._db.execute(_HEARD, (boot.name.node, boot.id))
            node.boot_id = boot.id
        return boot

    def _add_setup(self, setup: Setup) -> int:
        if len(self._setups) == _REMEMBERED_SETUPS:
            self._setups.clear()
        row = self._db.execute(_FIND_SETUP, setup).fetchone()
        self._setups[setup] = row[0] if row else self._insert(_ADD_SETUP, setup)
        return self._setups[setup]

    def _insert(self, query: str, values: tuple[object, ...]) -> int:
        return self._db.execute(query, values).lastrowid or 0
