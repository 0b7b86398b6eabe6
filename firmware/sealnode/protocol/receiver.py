"""The observer's end, for one key of one node: answers HELLO, opens DATA and seals ACK."""

import struct

from sealnode import const
from sealnode.protocol import frames, records, trial_records, values
from sealnode.protocol.contents import Contents
from sealnode.protocol.frames import HEADER, HEADER_BYTES, Rejected
from sealnode.protocol.hybrid import HybridHandshake
from sealnode.protocol.noise import Handshake
from sealnode.protocol.plain import NoHandshake

if False:
    from collections.abc import Callable

    from sealnode.protocol.sender import Cipher, Sources

_SESSION_MS = const(7_200_000)  # twice the age at which a node renews its session
# An old HELLO is answered when so many have come, this far apart. Our node's come at 0, 2 and 6 s.
_INSISTENT = const(3)
_APART_MS = const(1_500)


class Session:
    """The keys of one handshake, with what the node said of itself in its HELLO."""

    def __init__(self, number: int, suite: int, payload: bytes, now_ms: int) -> None:
        self.number = number
        self.began_ms = now_ms
        self.profile = "sealed" if suite else "plain"
        self.curve = frames.CURVES[suite >> 8] or None
        self.cipher = frames.CIPHERS[suite & 0xFF] or None
        found = records.split(payload)
        description = found.get(records.SESSION, b"")
        self.boot, transport, agreement = records.fields(records.SESSION_FIELDS, description)
        if not (0 < transport < len(frames.TRANSPORTS) and 0 < agreement < len(frames.AGREEMENTS)):
            raise Rejected("malformed")
        self.transport: str = frames.TRANSPORTS[transport]
        self.agreement: str | None = frames.AGREEMENTS[agreement] if suite else None
        trial, result = found.get(trial_records.TRIAL), found.get(trial_records.RESULT)
        self.trial: int | None = None if trial is None else records.fields(">I", trial)[0]
        self.result = (
            None if result is None else records.fields(trial_records.RESULT_FIELDS, result)
        )
        app = found.get(values.APP) if suite else None
        self.app = None if app is None else records.fields(values.APP_FIELDS, app)
        self.counter = -1  # the highest that was accepted

    def establish(self, handshake: "Handshake | NoHandshake", hello: bytes, welcome: bytes) -> None:
        self.hello, self.welcome = hello, welcome
        self.key_us = handshake.key_us
        keys: tuple[Cipher, Cipher] = handshake.split()
        self.up, self.down = keys


class Delivery:
    """A DATA frame that verified."""

    def __init__(self, session: Session, counter: int, plaintext: bytes, opening_us: int) -> None:
        self.session = session
        self.counter = counter
        self.contents = Contents(plaintext)
        self.payload_bytes = len(plaintext)
        self.opening_us = opening_us
        self._answered = False

    def create_ack(self, rider: bytes = b"") -> bytes:
        """To be sent only when the readings are safely stored. `rider` is a cell or an order."""
        if self._answered:
            raise RuntimeError("a second ACK would reuse its nonce")
        self._answered = True
        plaintext = b""
        if self.contents.readings:
            stored = self.contents.first, len(self.contents.readings)
            plaintext = records.pack(records.STORED, struct.pack(records.STORED_FIELDS, *stored))
        header = struct.pack(HEADER, frames.ACK, self.session.number, self.counter)
        return header + self.session.down.seal(self.counter, header, plaintext + rider)


class Receiver:
    """Its methods raise Rejected, with nothing changed, for a frame that is not accepted.

    `newest` is the number of the last session that went live, or -1. It outlives a restart in the
    store, while keys do not. With no key it takes only `plain`, where nothing is a replay.

    A HELLO with an old number is a replay, or comes from a node whose counters went back. Only the
    node can go on to seal a DATA, since our half of each handshake is new. So one that is repeated
    while no session delivers is answered, in a place of its own where it displaces nothing.
    `warning` is set, for the caller to take, when that has happened or could not.
    """

    def __init__(self, name: str, key: "bytes | None", newest: int, sources: "Sources") -> None:
        self._name = name
        self._key = key
        self._sources = sources
        self.newest = newest
        self._pending: Session | None = None
        self._live: Session | None = None
        self._behind: Session | None = None
        self._refused: list[tuple[bytes, int, int]] = []  # old HELLOs, when, and deliveries by then
        self._deliveries = 0
        self.warning = ""

    def consume_hello(
        self,
        frame: bytes,
        now_ms: int,
        knows: "Callable[[int], bool]",
        greet_app: "Callable[[Session], bytes] | None" = None,
    ) -> bytes:
        """Returns the WELCOME. `knows(boot)` says whether that boot has described itself.

        `greet_app` gives the record for a node that has an app.
        """
        kind, number, suite = frames.parse(frame)
        if kind != frames.HELLO:
            raise Rejected("wrong_type")
        for begun in self._pending, self._behind:
            if begun and frame == begun.hello:
                return begun.welcome
        handshake: Handshake | NoHandshake
        if self._key:
            prologue = frames.prologue(frame, self._name)
            is_hybrid = suite >> 8 == frames.CURVES.index("x25519-mlkem768")
            handshake = (HybridHandshake if is_hybrid else Handshake)(
                suite, self._key, prologue, self._sources.ticks_us
            )
        elif suite:
            raise Rejected("unknown_suite")
        else:
            handshake = NoHandshake()
        payload = handshake.read_first(frame[HEADER_BYTES:])
        is_old = self._key and number <= (self._pending.number if self._pending else self.newest)
        if is_old and not self._is_insistent(frame, now_ms):
            raise Rejected("replayed")
        session = Session(number, suite, payload, now_ms)
        payload = b"" if knows(session.boot) else records.pack(records.WANT_ABOUT, b"")
        if session.app and greet_app:
            payload += greet_app(session)
        welcome = frames.reply_header(frame) + handshake.write_second(
            self._sources.random(handshake.private_bytes), payload
        )
        session.establish(handshake, frame, welcome)
        if is_old:
            self._behind = session
        else:
            self._pending = session
        return welcome

    def consume_data(self, frame: bytes) -> Delivery:
        kind, number, counter = frames.parse(frame)
        if kind != frames.DATA:
            raise Rejected("wrong_type")
        header, sealed, cause = frame[:HEADER_BYTES], frame[HEADER_BYTES:], "unknown_session"
        for session in self._pending, self._live, self._behind:
            if session and session.number == number:
                began_us = self._sources.ticks_us()
                try:
                    plaintext = session.up.open(counter, header, sealed)
                except Rejected as rejection:  # a node that went back may reuse the live number
                    cause = rejection.args[0]
                    continue
                opening_us = (self._sources.ticks_us() - began_us) & 0x3FFFFFFF
                return self._accept(session, counter, plaintext, opening_us)
        raise Rejected(cause)

    def expire(self, now_ms: int) -> None:
        """Forgets the keys of a node that has gone quiet, so that they cannot be stolen later."""
        self._pending, self._live, self._behind = (
            session if session and now_ms - session.began_ms <= _SESSION_MS else None
            for session in (self._pending, self._live, self._behind)
        )

    def _accept(
        self, session: Session, counter: int, plaintext: bytes, opening_us: int
    ) -> Delivery:
        if counter <= session.counter:
            raise Rejected("replayed")
        delivery = Delivery(session, counter, plaintext, opening_us)
        session.counter = counter
        self._deliveries += 1
        if session is not self._live:
            if session is self._behind and session.number <= self.newest:
                self.warning = "went_back"
            self._live, self.newest = session, session.number
            self._pending = self._behind = None
        return delivery

    def _is_insistent(self, hello: bytes, now_ms: int) -> bool:
        refused = self._refused
        if refused and now_ms - refused[-1][1] < _APART_MS:
            return False
        refused.append((hello, now_ms, self._deliveries))
        del refused[:-_INSISTENT]
        if len(refused) < _INSISTENT:
            return False
        if refused[0][2] == self._deliveries:
            return True
        if all(each[0] == hello for each in refused):
            self.warning = "doubled"
        return False
