"""The observer's store side: decrypts what the collector has gathered, and writes it."""

import logging
import queue
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sealnode.protocol.frames import Rejected

from ...home.settings import Profile, Settings
from ...observer.roster import Peer
from ...store import writer
from ...store.boots import BootName
from ...store.writer import Setup, Timings, Writer
from ...support.clocks import wall_clock_us
from ...support.watched import Watched
from . import messages

_log = logging.getLogger(__name__)
_QUEUED = 2048  # about 9 MB at most
_KEPT_SESSIONS = 3  # the next key can overtake a message
_LONGEST_DELAY_US = 600_000_000  # time zones are at least 15 minutes apart


@dataclass
class Session:
    curve: str
    secret: bytes
    key_us: int
    handshake_bytes: int
    used: bool = False
    trial: int | None = None  # in which it was first used


class _Arrival(NamedTuple):
    node: str
    body: bytes
    transport: str
    envelope_bytes: int | None
    received_at: int
    sessions: tuple[Session, ...]  # newest first
    refusal: str = ""


class Accepted(NamedTuple):
    arrival: _Arrival
    generation: int
    trial: int | None
    setup: Setup
    message: messages.Message
    opened: messages.Opened
    new_session: Session | None


@dataclass
class _Series:
    """Stands in for a boot, which no message names."""

    generation: int
    trial: int | None
    number: int
    about: str | None
    seq: int = 0


class Recorder:
    """`verify` and `record` belong to the observer's worker. Other threads may call the rest."""

    def __init__(self, store: Writer, settings: Watched[Settings]) -> None:
        self._store = store
        self._settings = settings
        self._arrivals: queue.SimpleQueue[_Arrival] = queue.SimpleQueue()
        self._overflowed = self._counted = 0
        self._sessions: dict[str, tuple[Session, ...]] = {}
        self._series: dict[str, _Series] = {}
        self._in_step: set[str] = set()
        self._warned: set[str] = set()

    def add_session(self, node: str, session: Session) -> None:
        self._sessions[node] = (session, *self._sessions.get(node, ()))[:_KEPT_SESSIONS]

    def take_doubt(self, node: str) -> bool:
        """Whether a stale key of ours may be waiting: at first, and after an unreadable message."""
        in_doubt = node not in self._in_step
        self._in_step.add(node)
        return in_doubt

    def put(self, node: str, body: bytes, transport: str, envelope_bytes: int | None) -> None:
        now, sessions = wall_clock_us(), self._sessions.get(node, ())
        body = body[: messages.LONGEST_BYTES + 1]
        self._queue(_Arrival(node[:64], body, transport, envelope_bytes, now, sessions))

    def refuse(self, node: str, cause: str) -> None:
        self._queue(_Arrival(node, b"", "", None, 0, (), cause))

    def verify(
        self, peers: Mapping[str, Peer], reject: Callable[[str, str, int], None]
    ) -> list[Accepted]:
        if overflowed := self._overflowed - self._counted:
            reject("", "overloaded", overflowed)
            self._counted += overflowed
        accepted = []
        for _ in range(self._arrivals.qsize()):
            arrival = self._arrivals.get()
            try:
                accepted.append(self._verify(arrival, peers.get(arrival.node)))
            except Rejected as rejection:
                reject(arrival.node, rejection.args[0], 1)
        return accepted

    def record(self, accepted: list[Accepted]) -> None:
        """Inside the store's transaction."""
        for each in accepted:
            self._record(each)

    def _record(self, accepted: Accepted) -> None:
        arrival, generation, trial, setup, message, opened, session = accepted
        store, node = self._store, arrival.node
        series = self._series.get(node)
        if not series or (series.generation, series.trial) != (generation, trial):
            number = store.newest_boot(node, generation, "classic") + 1
            about = store.sealed_about(node, generation)
            series = self._series[node] = _Series(generation, trial, number, about)
        boot = store.boot(BootName(node, generation, "classic", series.number), trial)
        if series.about and not boot.about:
            store.describe(boot, series.about)
        row = writer.Message(
            received_at=arrival.received_at,
            first_seq=series.seq,
            readings=1,
            resend=False,
            payload_bytes=len(message.ciphertext),
            frame_bytes=len(arrival.body),
            envelope_bytes=arrival.envelope_bytes,
            ack_bytes=None,
            ack_envelope_bytes=None,
            decrypt_us=opened.decrypt_us,
        )
        series.seq += 1
        if session:
            row = row._replace(
                handshake_bytes=session.handshake_bytes,
                node_key_us=message.key_us,
                observer_key_us=session.key_us,
            )
        reading = arrival.received_at, *opened.values, None
        message_id = store.add_message(boot, setup._replace(about=series.about), row, [reading])
        transport_us = self._transport_us(arrival, message)
        store.add_timings(
            message_id, Timings(message.cipher_us, None, None, None, transport_us, None)
        )

    def _queue(self, arrival: _Arrival) -> None:
        if self._arrivals.qsize() >= _QUEUED:
            self._overflowed += 1
        else:
            self._arrivals.put(arrival)

    def _verify(self, arrival: _Arrival, peer: Peer | None) -> Accepted:
        if not peer or not peer.settings:
            raise Rejected("unknown_node")
        if not peer.receivers:
            raise Rejected("revoked_node")
        if not peer.settings.lab:
            raise Rejected("not_lab")
        running = self._store.trials.running(arrival.node)
        if running and running.cell.profile != Profile.CLASSIC:
            running = None
        chosen, trial = (running.cell, running.id) if running else (peer.settings, None)
        if chosen.profile != Profile.CLASSIC:
            raise Rejected("not_classic")
        if arrival.refusal:
            raise Rejected(arrival.refusal)
        agreement, curve, cipher = str(chosen.agreement), str(chosen.curve), str(chosen.cipher)
        message = messages.parse(arrival.body)
        for session in arrival.sessions:
            if session.curve != curve or (session.used and session.trial != trial):
                continue
            if opened := messages.decrypt(message, cipher, session.secret):
                new_session = None if session.used else session
                session.used, session.trial = True, trial
                generation = next(iter(peer.receivers)).generation
                setup = Setup("classic", arrival.transport, agreement, curve, cipher, None)
                return Accepted(arrival, generation, trial, setup, message, opened, new_session)
        self._in_step.discard(arrival.node)
        raise Rejected("undecryptable" if arrival.sessions else "unknown_session")

    def _transport_us(self, arrival: _Arrival, message: messages.Message) -> int | None:
        """Negative when the node's clock is ahead by more than the delay, and kept so."""
        if message.local_us is None:
            return None
        offset_us = self._settings.value.classic.utc_offset_minutes * 60_000_000
        delay_us = arrival.received_at - (message.local_us - offset_us)
        if abs(delay_us) <= _LONGEST_DELAY_US:
            return delay_us
        if arrival.node not in self._warned:
            self._warned.add(arrival.node)
            _log.warning(
                "%s's time is %+d minutes from ours; correct utc_offset_minutes in [classic]",
                arrival.node,
                round(-delay_us / 60e6),
            )
        return None
