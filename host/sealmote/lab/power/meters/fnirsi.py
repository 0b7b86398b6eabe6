"""FNIRSI FNB48, FNB48S, FNB58 and C1, which stream for as long as they are asked to go on."""

from contextlib import suppress

from ..meter import Meter, MeterError, Model, Transport
from ..samples import Break, Samples
from .fnirsi_frames import HELLO, KEEP_ALIVE, START, Decoder
from .fnirsi_timeline import SAMPLE_US, Timeline
from .raw import clock_of

MODELS = tuple(
    Model(name, f"FNIRSI {name.upper()}", SAMPLE_US / 1e6, 10e-6)
    for name in ("fnb48", "fnb48s", "fnb58", "c1")
)
_STARTED_TWICE = ("fnb48s", "fnb58")
_QUIET_S = 0.2  # five reports
_SILENCE_US = 2_000_000
_DRAIN_US = 2_000_000  # the stream outlasts the last command by a second


def start(transport: Transport, model: Model) -> Meter:
    return _Fnirsi(transport, model)


class _Fnirsi:
    def __init__(self, transport: Transport, model: Model) -> None:
        self.model = model
        self._transport = transport
        self._now_us = clock_of(transport)
        self._decoder, self._timeline = Decoder(), Timeline()
        self._fault: MeterError | None = None
        try:
            self._drain()  # what an unclean exit left has no known time
            for command in (HELLO, START, START if model.name in _STARTED_TWICE else KEEP_ALIVE):
                transport.write(command)
        except MeterError:
            transport.close()
            raise
        self._heard_us = self._now_us()

    def read(self) -> list[Samples | Break]:
        if self._fault:
            raise self._fault
        placed: list[Samples | Break] = []
        try:
            reports = self._decoder.feed(self._transport.read(_QUIET_S))
            now = self._now_us()
            placed = self._timeline.add(now, reports)
            if any(reports) or now < self._heard_us:
                self._heard_us = now
            elif now - self._heard_us > _SILENCE_US:
                raise MeterError(
                    f"the {self.model.title} sends no readings: replug it, "
                    "or save its bytes with --raw and report this"
                )
            # After every report, because FNB58 firmware 0.68 freezes if asked once a second.
            self._transport.write(KEEP_ALIVE)
        except MeterError as error:
            self._fault = error
            placed += self._timeline.flush()
            if not placed:
                raise
        return placed

    def close(self) -> None:
        """There is no stop command, and a meter whose reports are left unread can freeze."""
        with suppress(MeterError):
            self._drain()
        self._transport.close()

    def _drain(self) -> None:
        began = self._now_us()
        while self._transport.read(_QUIET_S) and abs(self._now_us() - began) < _DRAIN_US:
            pass
