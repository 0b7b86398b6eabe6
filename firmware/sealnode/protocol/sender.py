"""The node's end: shakes hands, seals the backlog, and decides when to send again."""

from struct import pack, pack_into

from sealcrypto import hkdf_sha256
from sealnode import const
from sealnode.protocol import frames, records
from sealnode.protocol.frames import HEADER, HEADER_BYTES, Rejected
from sealnode.protocol.noise import Handshake

if False:
    from collections.abc import Callable
    from typing import Protocol

    from sealnode.protocol.backlog import Backlog
    from sealnode.protocol.frames import Buffer
    from sealnode.protocol.noise import CipherState
    from sealnode.protocol.plain import NoCipher, NoHandshake
    from sealnode.settings_types import Settings

    Cipher = CipherState | NoCipher

    class Counters(Protocol):
        boot: int

        def next_session(self) -> int: ...

    class Sources(Protocol):
        def ticks_us(self) -> int: ...
        def random(self, length: int) -> bytes: ...


# What this implementation chooses. The wire format fixes none of it.
_FIRST_WAIT_MS = const(2_000)  # for a reply; it doubles while none comes
_LONGEST_HELLO_WAIT_MS = const(8_000)  # a resent HELLO cancels nothing, so this can stay short
_LONGEST_ACK_WAIT_MS = const(64_000)
_HYBRID = const(3)  # in frames.CURVES
_TRIES = const(2)  # unanswered DATA frames, before a new handshake
_SESSION_MS = const(3_600_000)
_SESSION_FRAMES = const(60_000)  # the counter has 16 bits
_NOTICE_BYTES = const(283)
_FRAME_BYTES = const(320)  # that many, with header, exchange times and tag

_EXCHANGE_RECORD = ">BB" + records.EXCHANGE_TIMES_FIELDS[1:]
_EXCHANGE_BYTES = const(12)
_TICKS = const(0x3FFFFFFF)
_TICKS_SPAN_MS = const(1_000_000)  # microsecond ticks wrap after 1,073 s


class Sender:
    """Call `poll` when `wait_ms` says so and send what it returns; give `receive` every reply.

    What `notify` is given goes out in a frame of its own. That keeps the frames of readings all
    alike, for the sake of their measurements. `describe` is called when the observer asks.
    """

    _batch = 22  # readings in a record of at most 255 bytes
    _opening = b""

    def __init__(
        self, settings: "Settings", backlog: "Backlog", counters: "Counters", board: "Sources"
    ) -> None:
        self._settings = settings
        self._backlog = backlog
        self._counters = counters
        self._board = board
        self._sealed = settings["profile"] == "sealed"
        self._padded_bytes: int = settings.get("payload_bytes", 0)
        # A hybrid HELLO stays here until it is answered, and no DATA is made meanwhile.
        least = (
            frames.MAX_HYBRID_BYTES
            if settings.get("curve") == frames.CURVES[_HYBRID]
            else _FRAME_BYTES
        )
        self._frame = memoryview(bytearray(max(least, self._padded_bytes + 24)))
        # Static and ephemeral agreement differ only in how many deliveries a session makes.
        ephemeral = self._sealed and settings["agreement"] == "ephemeral"
        self._deliveries = 1 if ephemeral else _SESSION_FRAMES

        self.cell: bytes | None = None  # the last that an ACK brought
        self.answer: bytes | None = None  # set by each ACK: its UPDATE record, or empty
        self.describe: Callable[[], None] | None = None
        self.notices: dict[int, bytes] = {}  # by record type

        self._handshake: Handshake | NoHandshake | None = None
        self._hello: Buffer = b""
        self._keys: tuple[Cipher, Cipher] | None = None
        self._session = 0
        self._began_ms = self._began_us = 0
        self._counter = self._acknowledged = -1
        self._delivered = 0

        self._resend_at: int | None = None  # set while a frame is in flight
        self._hello_wait_ms = self._ack_wait_ms = _FIRST_WAIT_MS
        self._unanswered = 0
        self.unsent = 0  # the lowest sequence number that has never been sent
        self._notices_sent: tuple[bytes, ...] = ()
        self._sent_us = self._sealing_us = 0
        self._key_times = self.exchange_times = b""

    def notify(self, record: bytes) -> None:
        """Replaces a record of the same type that is still waiting."""
        self.notices[record[0]] = record

    def wait_ms(self, now_ms: int) -> "int | None":
        """How long until `poll` has a frame, or None if everything has been delivered."""
        if self._resend_at is not None:
            return max(0, self._resend_at - now_ms)
        return 0 if self._backlog.held or self.notices else None

    def poll(self, now_ms: int) -> "Buffer | None":
        """The frame to send at once, if any. It is valid until the next call."""
        if self.wait_ms(now_ms) != 0:
            return None
        if self._keys:
            if self._resend_at is not None:
                self._resend_at = None
                self._unanswered += 1
                self._ack_wait_ms = min(2 * self._ack_wait_ms, _LONGEST_ACK_WAIT_MS)
                if self.wait_ms(now_ms) is None:  # a late ACK has released it all
                    return None
            if (
                self._unanswered < _TRIES
                and self._counter < _SESSION_FRAMES
                and now_ms - self._began_ms < _SESSION_MS
            ):
                self._resend_at = now_ms + self._ack_wait_ms
                return self._create_data(self._keys[0], now_ms)
            self._keys = None
        if not self._handshake:
            self._create_hello(now_ms)
        self._resend_at = now_ms + self._hello_wait_ms
        self._hello_wait_ms = min(2 * self._hello_wait_ms, _LONGEST_HELLO_WAIT_MS)
        return self._hello

    def receive(self, frame: bytes, now_ms: int) -> None:
        """Raises Rejected, with nothing changed, for all but an awaited WELCOME or ACK."""
        received_us = self._board.ticks_us()
        kind, session, counter = frames.parse(frame)
        if session != self._session:
            raise Rejected("unknown_session")
        if kind == frames.ACK and self._keys:
            self._consume_ack(self._keys[1], frame, counter, received_us)
        elif self._handshake and frame[:HEADER_BYTES] == frames.reply_header(self._hello):
            self._consume_welcome(self._handshake, frame, now_ms)
        else:
            raise Rejected("wrong_type")

    def _create_hello(self, now_ms: int) -> None:
        settings, board = self._settings, self._board
        self._session = session = self._counters.next_session()
        self._began_ms, self._began_us = now_ms, board.ticks_us()
        description = pack(
            records.SESSION_FIELDS,
            self._counters.boot,
            frames.TRANSPORTS.index(settings["transport"]),
            frames.AGREEMENTS.index(settings["agreement"]),
        )
        payload = records.pack(records.SESSION, description) + settings.get("hello_records", b"")
        handshake: Handshake | NoHandshake
        if self._sealed:
            curve = frames.CURVES.index(settings["curve"])
            suite = curve << 8 | frames.CIPHERS.index(settings["cipher"])
            header = pack(HEADER, frames.HELLO, session, suite)
            prologue = frames.prologue(header, settings["name"])
            given = suite, settings["key"], prologue, board.ticks_us, self._opening
            if curve == _HYBRID:
                from sealnode.protocol.hybrid import HybridHandshake

                handshake = HybridHandshake(*given)
                self._frame[:HEADER_BYTES], handshake.room = header, self._frame[HEADER_BYTES:]
            else:
                handshake = Handshake(*given)
            if self._deliveries == 1:  # otherwise handshakes are too rare to repay its 112 bytes
                self._opening = handshake.opening
            # An ESP's random source is weak while its radio is off. The secret seed and a header
            # that never repeats keep this key fresh even if the source gives a constant. On a
            # restored board the header does repeat, so the payload and the microseconds go in too.
            noise = board.random(32) + pack(">I", self._began_us) + self.exchange_times
            length = handshake.private_bytes
            private = hkdf_sha256(settings["seed"], noise, header + payload, length)
        else:
            from sealnode.protocol import plain

            header = pack(HEADER, frames.HELLO, session, 0)
            handshake, private = plain.NoHandshake(), b""
        message = handshake.write_first(private, payload)
        is_in_place = isinstance(message, memoryview)
        self._hello = (
            self._frame[: HEADER_BYTES + len(message)] if is_in_place else header + message
        )
        self._handshake = handshake
        self._hello_wait_ms = _FIRST_WAIT_MS

    def _consume_welcome(
        self, handshake: "Handshake | NoHandshake", frame: bytes, now_ms: int
    ) -> "dict[int, bytes]":
        """Returns its records."""
        payload = handshake.read_second(memoryview(frame)[HEADER_BYTES:])  # type: ignore[arg-type]
        self._keys = handshake.split()
        whole_us = (self._board.ticks_us() - self._began_us) & _TICKS
        if now_ms - self._began_ms > _TICKS_SPAN_MS:
            whole_us = 0xFFFFFFFF
        self._key_times = records.pack(
            records.KEY_TIMES, pack(records.KEY_TIMES_FIELDS, handshake.key_us, whole_us)
        )
        self._handshake = self._resend_at = None
        self._hello, self._began_ms = b"", now_ms
        self._counter = self._acknowledged = -1
        self._delivered = self._unanswered = 0
        found = records.split(payload)
        if self.describe and records.WANT_ABOUT in found and records.ABOUT not in self.notices:
            self.describe()
        return found

    def _create_data(self, key: "Cipher", now_ms: int) -> memoryview:
        frame, backlog, ticks_us = self._frame, self._backlog, self._board.ticks_us
        self._counter += 1
        pack_into(HEADER, frame, 0, frames.DATA, self._session, self._counter)
        self._notices_sent = ()
        if self.notices:
            at, rest = HEADER_BYTES, b""
            for record in self.notices.values():
                if len(rest) + len(record) <= _NOTICE_BYTES:
                    self._notices_sent += (record,)
                    rest += record
        else:
            first, count = backlog.first, backlog.held
            if count > self._batch:
                count = self._batch
            kind = records.READINGS_AGAIN if first < self.unsent else records.READINGS
            self.unsent = first + count
            length = 4 + count * records.READING_BYTES
            pack_into(">BBI", frame, HEADER_BYTES, kind, length, first)
            at, rest = backlog.write(frame, HEADER_BYTES + 6, count, now_ms), self._key_times
        rest += self.exchange_times
        if self._padded_bytes and not self._notices_sent:
            rest += records.padding(HEADER_BYTES + self._padded_bytes - at - len(rest))
        end = at + len(rest)
        frame[at:end] = rest

        header, plaintext, out = frame[:HEADER_BYTES], frame[HEADER_BYTES:end], frame[HEADER_BYTES:]
        began_us = ticks_us()
        length = key.seal_into(self._counter, header, plaintext, out)
        self._sent_us = ticks_us()
        self._sealing_us = (self._sent_us - began_us) & _TICKS
        return frame[: HEADER_BYTES + length]

    def _consume_ack(
        self, key: "Cipher", frame: bytes, counter: int, at_us: int
    ) -> "dict[int, bytes]":
        """Returns its records."""
        found = records.split(key.open(counter, frame[:HEADER_BYTES], frame[HEADER_BYTES:]))
        if counter <= self._acknowledged:
            raise Rejected("replayed")
        stored = found.get(records.STORED)
        if stored:
            self._backlog.release(*records.fields(records.STORED_FIELDS, stored))
            self._key_times = b""
            self._delivered += 1
        if self._sealed:
            self.cell = found.get(records.CELL) or self.cell
            self.answer = found.get(records.UPDATE, b"")
        self._acknowledged = counter
        self._unanswered = 0
        if counter == self._counter:  # otherwise it is late, and a newer frame is still in flight
            self._finish_exchange((at_us - self._sent_us) & _TICKS)
        if self._delivered >= self._deliveries:
            self._keys = self._resend_at = None
        return found

    def _finish_exchange(self, round_us: int) -> None:
        self._resend_at = None
        slow = round_us > 500 * _FIRST_WAIT_MS  # then wait for twice as long as this took
        self._ack_wait_ms = min(round_us // 500, _LONGEST_ACK_WAIT_MS) if slow else _FIRST_WAIT_MS
        for record in self._notices_sent:
            if self.notices.get(record[0]) is record:
                del self.notices[record[0]]
        sealing_us = self._sealing_us
        self.exchange_times = pack(
            _EXCHANGE_RECORD,
            records.EXCHANGE_TIMES,
            _EXCHANGE_BYTES,
            self._session & 0xFF,
            self._counter & 0xFF,
            self._sent_us,
            round_us,
            0xFFFF if sealing_us >> 16 else sealing_us,
        )
