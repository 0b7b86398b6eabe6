"""Verifies frames, stores what they carry, and answers. It knows nothing of the network."""

import json
import logging
import sqlite3
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple, Protocol

from sealnode.protocol import frames
from sealnode.protocol.frames import Rejected
from sealnode.protocol.receiver import Delivery

from ..home.folder import Home
from ..home.keys import Key
from ..store.boots import Boot, BootName
from ..store.key_states import WARNINGS
from ..store.writer import KEPT_REJECTED_FRAMES, Message, Setup, Writer
from ..support.clocks import stopwatch_us, wall_clock_us
from . import cells, envelopes
from .apps import AppPart, Apps, as_stored
from .courier import Courier
from .dispatch import Dispatch
from .exchanges import Exchange, Exchanges
from .namesakes import Namesakes
from .roster import Peer, Roster
from .stragglers import Stragglers

_log = logging.getLogger(__name__)
_TALLY_US = 1_000_000  # rejections alone are written no more often, so that junk costs no disk
_SHOWN_BYTES = 64
Replies = Sequence[tuple[str, bytes]]


class Arrival(NamedTuple):
    node: str
    frame: bytes
    received_at: int  # by the wall clock
    received_us: int  # by the stopwatch

    @staticmethod
    def now(node: str, frame: bytes) -> "Arrival":
        return Arrival(node, frame, wall_clock_us(), stopwatch_us())


class OtherProtocol(Protocol):
    """Readings that come in another way than frames, and are stored in the same commits."""

    def verify(
        self, peers: Mapping[str, Peer], reject: Callable[[str, str, int], None]
    ) -> list[Any]: ...

    def record(self, accepted: list[Any]) -> None: ...


class _Accepted(NamedTuple):
    arrival: Arrival
    peer: Peer
    key: Key
    delivery: Delivery
    app: AppPart | None


class Observer:
    """`send` takes replies, each with its node's name. One thread at a time may use an observer."""

    def __init__(
        self, home: Home, store: Writer, prefix: str, send: Callable[[Replies], None]
    ) -> None:
        self.store = store
        self._roster = Roster(home, store.keys.newest_session)
        self._prefix = prefix
        self._send = send
        self.other_protocol: OtherProtocol | None = None  # any thread may set it, once
        self._rejections: Counter[tuple[str, str]] = Counter()
        self._warnings: dict[tuple[str, int], str] = {}  # by node and generation
        self._rejected_frames: defaultdict[str, deque[tuple[int, bytes, int, str]]] = defaultdict(
            partial(deque, maxlen=KEPT_REJECTED_FRAMES)
        )
        self._stragglers, self._namesakes = Stragglers(), Namesakes()
        self._apps, self._dispatch = Apps(store.apps), Dispatch(store)
        self._courier = Courier(home, store)
        self._renamed: dict[str, str] = {}  # in the store, of the roster's aliases
        self._tally_at_us = 0
        self.store_fault = ""

    def reject(self, node: str, cause: str, count: int = 1) -> None:
        # Unknown names share one row, or anyone could grow the table without limit.
        peer = self._roster.peers.get(node)
        self._rejections[peer.name if peer and peer.settings else "", cause] += count

    def handle(self, arrivals: Sequence[Arrival], *, last: bool = False) -> None:
        """One commit covers all the frames. Call it every second even with none."""
        now_us = stopwatch_us()
        self._roster.refresh(now_us // 1000)
        self._courier.refresh()
        other = self.other_protocol
        others = other.verify(self._roster.peers, self.reject) if other else []
        accepted = []
        for arrival in arrivals:
            try:
                if verified := self._verify(arrival):
                    accepted.append(verified)
                    self._stragglers.excuse(arrival.node)
            except Rejected as rejection:
                self._reject_frame(arrival, rejection.args[0])
        for node, count in self._stragglers.overdue(now_us, last).items():
            self.reject(node, "unknown_session", count)
        if prompts := self._dispatch.prompts(self._roster.peers, now_us):
            self._send(prompts)
        has_chores = self._rejections or self._dispatch.has_run_out
        has_chores = has_chores or self._renamed != self._roster.aliases
        if accepted or others or (has_chores and (last or now_us >= self._tally_at_us)):
            self._tally_at_us = now_us + _TALLY_US
            self._commit(accepted, others)

    def _reject_frame(self, arrival: Arrival, cause: str) -> None:
        node, frame = arrival.node, arrival.frame
        self.reject(node, cause)
        if cause != "unknown_node":
            shown = arrival.received_at, frame[:_SHOWN_BYTES], len(frame), cause
            self._rejected_frames[self._roster.peers[node].name].append(shown)
        if cause == "bad_tag" and frame[0] == frames.HELLO:
            self._namesakes.note(node, frame, arrival.received_us)

    def _verify(self, arrival: Arrival) -> _Accepted | None:
        peer = self._roster.peers.get(arrival.node)
        if not peer or not peer.settings:
            raise Rejected("unknown_node")
        if not peer.receivers:
            raise Rejected("revoked_node")
        kind, _, suite = frames.parse(arrival.frame)
        candidates = [(key, "sealed", each) for key, each in peer.receivers.items()]
        if kind == frames.HELLO and not suite:
            if not peer.plain:
                raise Rejected("not_lab")
            candidates = [(candidates[0][0], "plain", peer.plain)]
        elif kind != frames.HELLO and peer.plain:
            candidates.append((candidates[0][0], "plain", peer.plain))
        causes: list[str] = []
        for key, profile, receiver in candidates:
            if profile == "plain" and set(causes) - {"unknown_session"}:
                break  # a sealed session has this number, and has refused the frame
            try:
                if kind != frames.HELLO:
                    delivery = receiver.consume_data(arrival.frame)
                    app = self._apps.read(delivery) if delivery.session.app else None
                    return _Accepted(arrival, peer, key, delivery, app)
                knows = partial(self._is_described, peer.name, key, profile)
                greet, now_ms = partial(self._apps.greet, peer.name), arrival.received_us // 1000
                welcome = receiver.consume_hello(arrival.frame, now_ms, knows, greet)
            except Rejected as rejection:
                causes.append(rejection.args[0])
            else:
                self._send([(arrival.node, welcome)])
                return None
            finally:
                if receiver.warning:
                    _log.warning("%s: %s", arrival.node, WARNINGS[receiver.warning])
                    self._warnings[peer.name, key.generation] = receiver.warning
                    receiver.warning = ""
        if set(causes) == {"unknown_session"} and self._stragglers.hold(
            arrival.node, peer, arrival.frame, arrival.received_us
        ):
            return None
        # The key that came nearest to accepting it says the most.
        raise Rejected(min(causes, key=lambda c: ("unknown_session", "bad_tag").count(c)))

    def _is_described(self, node: str, key: Key, profile: str, boot: int) -> bool:
        return self.store.is_described(BootName(node, key.generation, profile, boot), key.id)

    def _commit(self, accepted: list[_Accepted], others: list[Any]) -> None:
        try:
            with self.store.transaction():
                if self._renamed != self._roster.aliases:
                    for old, new in self._roster.aliases.items():
                        self.store.rename(old, new)
                if self.store_fault:
                    self.store.trials.interrupt_all(
                        "the store could not be written", wall_clock_us()
                    )
                if self.other_protocol:
                    self.other_protocol.record(others)
                answers = [self._record(*each) for each in accepted]
                if self._rejections:
                    self.store.add_rejections(self._rejections, wall_clock_us())
                for node, rejected in self._rejected_frames.items():
                    self.store.add_rejected_frames(node, rejected)
                if self._dispatch.has_run_out:
                    self._dispatch.settle()
                for (node, generation), warning in self._warnings.items():
                    self.store.keys.warn(node, generation, warning)
        except sqlite3.OperationalError as error:
            for peer in self._roster.peers.values():
                peer.exchanges.clear()  # their messages' ids may be given to others
            if str(error) != self.store_fault:
                self.store_fault = str(error)
                _log.error(
                    "cannot store: %s; nodes keep their readings until this is put right", error
                )
            return
        if self.store_fault:
            self.store_fault = ""
            _log.info("storing again")
        self._renamed = self._roster.aliases
        self._courier.conclude()  # before the ACKs, so that after a kill the node says it again
        self._rejections.clear()
        self._rejected_frames.clear()
        self._warnings.clear()
        acks, now_us = [], stopwatch_us()
        for each, (ack, exchange) in zip(accepted, answers, strict=True):
            exchange.hold_us = now_us - exchange.received_us
            acks.append((each.arrival.node, ack))
        self._send(acks)

    def _record(
        self, arrival: Arrival, peer: Peer, key: Key, delivery: Delivery, app: AppPart | None
    ) -> tuple[bytes, Exchange]:
        store, session, contents = self.store, delivery.session, delivery.contents
        node, sealed = peer.name, session.profile == "sealed"
        if sealed:
            store.keys.note_session(node, key.generation, key.id, session.number)
        trial = cells.trial_of(store.trials, node, session)
        boot = store.boot(
            BootName(node, key.generation, session.profile, session.boot), trial, key.id
        )
        # A node says why it started before it sends any reading, so this is another start.
        if contents.started and boot.next_seq and not contents.readings:
            boot = store.start_again(boot)
        if contents.skipped:
            self.reject(node, "skipped_record")
        exchanges = peer.exchanges.get(session.profile)
        if not exchanges or exchanges.boot != boot.id:
            exchanges = peer.exchanges[session.profile] = Exchanges(boot.id)
        if contents.about is not None:
            if contents.about.get("sensor") == "missing":
                _log.warning("%s finds no sensor; check its wiring", node)
            store.describe(boot, json.dumps(contents.about, sort_keys=True))
        if contents.started:
            _log.info("%s has started boot %d (%s)", node, session.boot, contents.started)
            store.note_start(boot, contents.started)
        if contents.health:
            store.add_health(boot, arrival.received_at, contents.health, contents.free_system_bytes)
        if contents.exchange_times and (found := exchanges.finish(contents.exchange_times)):
            store.add_timings(*found)

        rider = self._courier.answer(arrival.node, peer, key, delivery) if sealed else b""
        ack, declared = self._acknowledge(peer, boot, delivery, app, rider)
        message = None
        if contents.readings:
            message = self._add_message(arrival, boot, delivery, ack, declared)
        return ack, exchanges.begin(session.number, delivery.counter, arrival.received_us, message)

    def _acknowledge(
        self, peer: Peer, boot: Boot, delivery: Delivery, app: AppPart | None, rider: bytes
    ) -> tuple[bytes, Iterable[str | None]]:
        """With the declared values of each reading, as they are stored."""
        store, node, session, cell = self.store, peer.name, delivery.session, b""
        if app:
            if app.outcome:
                store.orders.note_outcome(node, app.outcome[0], bool(app.outcome[1]))
            if (layout := self._apps.record(node, delivery, app)) is not None:
                ack = self._dispatch.acknowledge(node, delivery, layout, rider)
                return ack, [as_stored(layout, row) for row in app.rows]
        elif session.profile == "sealed":
            store.apps.run_none(node)
            if peer.plain:
                cell = cells.next_cell(store.trials, node, session, boot.id, wall_clock_us())
        return delivery.create_ack(cell or rider), repeat(None)

    def _add_message(
        self,
        arrival: Arrival,
        boot: Boot,
        delivery: Delivery,
        ack: bytes,
        declared: Iterable[str | None],
    ) -> int:
        session, contents, size = delivery.session, delivery.contents, len(arrival.frame)
        if session.transport == "http":
            envelope = envelopes.request_bytes(arrival.node, boot.about, size)
            ack_envelope = envelopes.response_bytes(len(ack))
        else:
            envelope = envelopes.mqtt_bytes(f"{self._prefix}/{arrival.node}/up", size)
            ack_envelope = envelopes.mqtt_bytes(f"{self._prefix}/{arrival.node}/down", len(ack))
        message = Message(
            received_at=arrival.received_at,
            first_seq=contents.first,
            readings=len(contents.readings),
            resend=contents.resend,
            payload_bytes=delivery.payload_bytes,
            frame_bytes=size,
            envelope_bytes=envelope,
            ack_bytes=len(ack),
            ack_envelope_bytes=ack_envelope,
            decrypt_us=delivery.opening_us,
        )
        if contents.key_times:
            message = message._replace(
                handshake_bytes=len(session.hello) + len(session.welcome),
                node_key_us=contents.key_times[0],
                handshake_us=contents.key_times[1],
                observer_key_us=session.key_us,
            )
        setup = Setup(
            session.profile,
            session.transport,
            session.agreement,
            session.curve,
            session.cipher,
            boot.about,
        )
        readings = [
            (None if age_ms is None else arrival.received_at - 1000 * age_ms, *values, more)
            for (age_ms, *values), more in zip(contents.readings, declared, strict=False)
        ]
        return self.store.add_message(boot, setup, message, readings)
