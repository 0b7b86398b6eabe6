"""All that an observer writes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from . import database
from .about import description, join
from .database import into
from .trials import Trials

# Taken at, 0.01 degC, 0.001 %RH, 0.1 Pa
Reading = tuple[int | None, ...]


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


@dataclass
class Boot:
    id: int
    name: tuple[int, int, str]  # generation, boot number and profile
    about: str | None
    free_system_bytes: int | None = None


_ADD_MESSAGE = "INSERT " + into("messages", "run_id", "boot_id", "setup_id", *Message._fields)
_ADD_READING = "INSERT OR IGNORE " + into(
    "readings", "boot_id", "seq", "message_id", "taken_at", "temperature", "humidity", "pressure"
)
_ADD_HEALTH = "REPLACE " + into(
    "health", "boot_id", "received_at", "taken", "dropped", "held", "free_heap_bytes", "signal_dbm"
)
_ADD_TIMINGS = f"UPDATE messages SET {' = ?, '.join(Timings._fields)} = ? WHERE id = ?"
_FIND_SETUP = f"SELECT id FROM setups WHERE {' IS ? AND '.join(Setup._fields)} IS ?"
_ADD_SETUP = "INSERT " + into("setups", *Setup._fields)
_REMEMBERED_SETUPS = 4096


class Writer:
    """Opening it begins a run. Writes belong inside `transaction`."""

    def __init__(self, path: Path, now: int, version: str, backend: str, broker: str) -> None:
        self._db = database.open_for_writing(path)
        self._run = self._insert(
            "INSERT INTO runs (started_at, version, backend, broker) VALUES (?, ?, ?, ?)",
            (now, version, backend, broker),
        )
        self.trials = Trials(self._db)
        # What the store is known to hold. A rollback empties all three.
        self._boots: dict[str, Boot] = {}
        self._setups: dict[Setup, int] = {}
        self._sessions: dict[str, tuple[int, int]] = {}

    def close(self, now: int) -> None:
        try:
            self._db.execute("UPDATE runs SET stopped_at = ? WHERE id = ?", (now, self._run))
        finally:
            self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        try:
            self._db.execute("BEGIN IMMEDIATE")
            yield
            self._db.execute("COMMIT")
        except BaseException:
            self._boots.clear()
            self._setups.clear()
            self._sessions.clear()
            self._db.rollback()
            raise

    def newest_session(self, node: str, generation: int) -> int:
        query = "SELECT session FROM generations WHERE node = ? AND generation = ?"
        row = self._db.execute(query, (node, generation)).fetchone()
        return int(row[0]) if row else -1

    def note_session(self, node: str, generation: int, session: int) -> None:
        if self._sessions.get(node) != (generation, session):
            query = "REPLACE INTO generations (node, generation, session) VALUES (?, ?, ?)"
            self._db.execute(query, (node, generation, session))
            self._sessions[node] = generation, session

    def is_described(self, node: str, generation: int, profile: str, number: int) -> bool:
        boot = self._find_boot(node, (generation, number, profile))
        return bool(boot and boot.about)

    def boot(
        self, node: str, generation: int, number: int, profile: str, trial_id: int | None = None
    ) -> Boot:
        name = generation, number, profile
        boot = self._find_boot(node, name)
        if not boot:
            query = "INSERT " + into("boots", "node", "generation", "boot", "profile", "trial_id")
            boot = Boot(self._insert(query, (node, *name, trial_id)), name, None)
        self._boots[node] = boot
        return boot

    def newest_boot(self, node: str, generation: int, profile: str) -> int:
        query = "SELECT max(boot) FROM boots WHERE (node, generation, profile) = (?, ?, ?)"
        return self._db.execute(query, (node, generation, profile)).fetchone()[0] or 0

    def sealed_about(self, node: str, generation: int) -> str | None:
        """The node's latest authenticated description of itself."""
        row = self._db.execute(
            "SELECT about FROM boots WHERE (node, generation, profile) = (?, ?, 'sealed')"
            " AND about IS NOT NULL ORDER BY boot DESC LIMIT 1",
            (node, generation),
        ).fetchone()
        return description(row[0]) if row else None

    def describe(self, boot: Boot, about: str) -> None:
        column = join(about, boot.free_system_bytes)
        self._db.execute("UPDATE boots SET about = ? WHERE id = ?", (column, boot.id))
        boot.about = about

    def note_free_system(self, boot: Boot, free_bytes: int) -> None:
        """It is stored with the boot's description, which may come a frame later."""
        boot.free_system_bytes = free_bytes
        if boot.about:
            self.describe(boot, boot.about)

    def note_start(self, boot: Boot, cause: str) -> None:
        self._db.execute("UPDATE boots SET started = ? WHERE id = ?", (cause, boot.id))

    def add_health(self, boot: Boot, received_at: int, health: Iterable[int | None]) -> None:
        self._db.execute(_ADD_HEALTH, (boot.id, received_at, *health))

    def add_message(
        self, boot: Boot, setup: Setup, message: Message, readings: Iterable[Reading]
    ) -> int:
        """Stores those readings that are new, and returns the message's id."""
        message_id = self._insert(_ADD_MESSAGE, (self._run, boot.id, self._setup(setup), *message))
        added = self._db.executemany(
            _ADD_READING,
            [
                (boot.id, seq, message_id, *reading)
                for seq, reading in enumerate(readings, message.first_seq)
            ],
        ).rowcount
        self._db.execute(
            "UPDATE boots SET stored = stored + ?, last_message = ? WHERE id = ?",
            (added, message_id, boot.id),
        )
        return message_id

    def add_timings(self, message_id: int, timings: Timings) -> None:
        self._db.execute(_ADD_TIMINGS, (*timings, message_id))

    def add_rejections(self, counts: Mapping[tuple[str, str], int], now: int) -> None:
        """`counts` is by node and cause."""
        self._db.executemany(
            f"INSERT {into('rejections', 'node', 'cause', 'frames', 'last_at')}"
            " ON CONFLICT (node, cause)"
            " DO UPDATE SET frames = frames + excluded.frames, last_at = excluded.last_at",
            [(node, cause, count, now) for (node, cause), count in counts.items()],
        )

    def _find_boot(self, node: str, name: tuple[int, int, str]) -> Boot | None:
        boot = self._boots.get(node)
        if boot and boot.name == name:
            return boot
        query = "SELECT id, about FROM boots WHERE (node, generation, boot, profile) = (?, ?, ?, ?)"
        row = self._db.execute(query, (node, *name)).fetchone()
        return Boot(row[0], name, description(row[1])) if row else None

    def _setup(self, setup: Setup) -> int:
        if setup not in self._setups:
            if len(self._setups) == _REMEMBERED_SETUPS:
                self._setups.clear()
            row = self._db.execute(_FIND_SETUP, setup).fetchone()
            self._setups[setup] = row[0] if row else self._insert(_ADD_SETUP, setup)
        return self._setups[setup]

    def _insert(self, query: str, values: tuple[object, ...]) -> int:
        return self._db.execute(query, values).lastrowid or 0
