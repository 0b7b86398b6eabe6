"""FNIRSI FNB48, FNB48S, FNB58 and C1, which stream for as long as they are asked to go on."""

from collections.abc import Iterator
from contextlib import suppress

from ..meter import MeterError, Model, UsbLink
from ..samples import Break, Samples
from .driver import Driver
from .fnirsi_frames import HELLO, KEEP_ALIVE, START, Decoder
from .fnirsi_timeline import SAMPLE_US, Timeline

_USB_IDS = {
    "fnb48": (0x0483, 0x003A),
    "fnb48s": (0x2E3C, 0x0049),
    "fnb58": (0x2E3C, 0x5558),
    "c1": (0x0483, 0x003B),
}
MODELS = tuple(
    Model(name, f"FNIRSI {name.upper()}", SAMPLE_US / 1e6, 10e-6, UsbLink(usb_id, hid=True))
    for name, usb_id in _USB_IDS.items()
)
_STARTED_TWICE = ("fnb48s", "fnb58")
_QUIET_S = 0.2  # five reports
_SILENCE_US = 2_000_000
_DRAIN_US = 2_000_000  # the stream outlasts the last command by a second


class Fnirsi(Driver):
    def _start(self) -> None:
        self._decoder, self._timeline = Decoder(), Timeline()
        self._drain()  # what an unclean exit left has no known time
        for command in (HELLO, START, START if self.model.name in _STARTED_TWICE else KEEP_ALIVE):
            self._transport.write(command)
        self._heard_us = self._now_us()

    def _read(self) -> Iterator[Samples | Break]:
        try:
            reports = self._decoder.feed(self._transport.read(_QUIET_S))
            now = self._now_us()
            yield from self._timeline.add(now, reports)
            if any(reports) or now < self._heard_us:
                self._heard_us = now
            elif now - self._heard_us > _SILENCE_US:
                raise MeterError(
                    f"the {self.model.title} sends no readings: replug it, "
                    "or save its bytes with --raw and report this"
                )
            # After every report, because FNB58 firmware 0.68 freezes if asked once a second.
            self._transport.write(KEEP_ALIVE)
        except MeterError:
            yield from self._timeline.flush()
            raise

    def close(self) -> None:
        """There is no stop command, and a meter whose reports are left unread can freeze."""
        with suppress(MeterError):
            self._drain()
        super().close()

    def _drain(self) -> None:
        began = self._now_us()
        while self._transport.read(_QUIET_S) and abs(self._now_us() - began) < _DRAIN_US:
            pass


start = Fnirsi
