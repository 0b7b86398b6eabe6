"""What a node with an app adds to the protocol: declarations, faults and orders."""

from struct import calcsize, pack

from sealcrypto import sha256
from sealnode import const
from sealnode.protocol import records, values
from sealnode.protocol.frames import PROMPT, Rejected
from sealnode.protocol.sender import Sender

if False:
    from sealnode.app import App
    from sealnode.app.readings import AppBacklog
    from sealnode.protocol.noise import Handshake
    from sealnode.protocol.plain import NoHandshake
    from sealnode.protocol.sender import Cipher, Counters

_FRESH_MS = const(2_000)  # from a DATA to the ACK whose order is still obeyed
_PART_BYTES = const(251)
_READINGS_BYTES = const(265)  # what the rest of a DATA leaves of the sender's 320
# Anyone can forge a prompt. So many may bring no order, and then one more in each period.
_IDLE_PROMPTS = const(3)
_PROMPT_PERIOD_MS = const(10_000)
_OLD_OBSERVER_MS = const(60_000)  # until it is asked again


class AppSender(Sender):
    _backlog: "AppBacklog"

    def __init__(self, app: "App", backlog: "AppBacklog", counters: "Counters") -> None:
        settings = app._settings
        hello = pack(values.APP_FIELDS, backlog.digest, settings["interval_ms"])
        settings["hello_records"] = records.pack(values.APP, hello)
        super().__init__(settings, backlog, counters, app._board)
        self._app = app
        self._batch = min(self._batch, _READINGS_BYTES // (records.READING_BYTES + backlog.width))
        self._declared_bytes = 0  # how many have gone, while more are to go
        self._outcome = b""  # of the last order
        self._sent_ms = self._prompts_spent_until_ms = 0

    def wait_ms(self, now_ms: int) -> "int | None":
        if self._keys and self._app._faults.have_changed(now_ms):
            self._tell_faults()
        return super().wait_ms(now_ms)

    def receive(self, frame: bytes, now_ms: int) -> None:
        if not frame or frame[0] != PROMPT:
            super().receive(frame, now_ms)
            return
        spent_until_ms = max(self._prompts_spent_until_ms, now_ms) + _PROMPT_PERIOD_MS
        if spent_until_ms - now_ms > _IDLE_PROMPTS * _PROMPT_PERIOD_MS:
            raise Rejected("replayed")
        if values.POLL not in self.notices:
            self._prompts_spent_until_ms = spent_until_ms
            self.notify(records.pack(values.POLL, b""))

    def _consume_welcome(
        self, handshake: "Handshake | NoHandshake", frame: bytes, now_ms: int
    ) -> "dict[int, bytes]":
        found = super()._consume_welcome(handshake, frame, now_ms)
        self.notices.pop(values.DECLARATIONS, None)
        self._declared_bytes = 0
        stores_rows = values.APP_KNOWN in found
        if stores_rows:
            known, faults = records.fields(values.APP_KNOWN_FIELDS, found[values.APP_KNOWN])
            if not known:
                self._declare_from(0)
            if faults != sha256(self._app._faults.text())[:4]:
                self._tell_faults()
        else:
            if self._backlog.sends_rows:
                print("link: the observer cannot store this node's own values; upgrade Sealmote")
            if "no_bme280" in self._settings:  # it would store nothing, so all is kept
                self._keys, self._resend_at = None, now_ms + _OLD_OBSERVER_MS
        self._backlog.sends_rows = stores_rows
        return found

    def _create_data(self, key: "Cipher", now_ms: int) -> memoryview:
        self._sent_ms = now_ms
        return super()._create_data(key, now_ms)

    def _consume_ack(
        self, key: "Cipher", frame: bytes, counter: int, at_us: int
    ) -> "dict[int, bytes]":
        found = super()._consume_ack(key, frame, counter, at_us)
        if self._declared_bytes and values.DECLARATIONS not in self.notices:
            self._declare_from(self._declared_bytes)
        # One order at a time, so that no outcome is replaced before it has gone.
        if (
            values.ORDER in found
            and counter == self._counter
            and values.OUTCOME not in self.notices
        ):
            self._obey(found[values.ORDER])
        return found

    def _obey(self, order: bytes) -> None:
        app = self._app
        order_id, left_ms, place = records.fields(values.ORDER_FIELDS, order)
        # The observer wrote it after our DATA left, so this is the most that it can have waited.
        if app._board.now_ms() - self._sent_ms > min(left_ms, _FRESH_MS):
            return
        if self._outcome[:8] != order_id:
            state = order[calcsize(values.ORDER_FIELDS) :]
            kind = app._declared[place][0] if place < len(app._declared) else "sensor"
            if kind.endswith("sensor") or len(state) < values.width(kind):
                raise Rejected("malformed")
            has_failed = not app._set(app._declared[place], values.decode(kind, state))
            self._outcome = pack(values.OUTCOME_FIELDS, order_id, has_failed)
            self._prompts_spent_until_ms = 0
            if has_failed:
                self._tell_faults()
            app.report()
        self.notify(records.pack(values.OUTCOME, self._outcome))

    def _declare_from(self, at: int) -> None:
        whole = self._app._declarations()
        head, end = pack(values.DECLARATIONS_FIELDS, at, len(whole)), at + _PART_BYTES
        self.notify(records.pack(values.DECLARATIONS, head + whole[at:end]))
        self._declared_bytes = end if end < len(whole) else 0

    def _tell_faults(self) -> None:
        self.notify(records.pack(values.FAULTS, self._app._faults.text()))
