"""AVHzY CT-3 and the other Shizuku meters (YK001, KT002, UT18), for which there is no library."""

import time
from contextlib import suppress

from ....support.clocks import wall_clock_us
from ..meter import MeterError, Model, SerialLink
from ..samples import Break, Samples
from . import shizuku_frames as frames
from .driver import Driver
from .shizuku_timeline import Timeline

# USB serial ignores the baud rate. Some meters take an ST-Link's id, and are told by their name.
_LINK = SerialLink(115200, 0x0483, (0xFFFE, 0xFFFF), "shizuku")
MODELS = (Model("ct3", "AVHzY CT-3", 0.001, 0.2095e-3, _LINK),)  # the step is from one recording
REPLY_TIMEOUT_S = 0.3
SILENCE_S = 2.0
_BATCH_S = 0.05
_STOP_TRIES = 3
_STOP_ID, _START_ID = 0, 1


class Shizuku(Driver):
    def _start(self) -> None:
        if not self._stop():
            raise MeterError(f"the {self.model.title} does not answer: try its other serial port")
        period_ms = round(self.model.period_s * 1000).to_bytes(4, "little")
        self._transport.write(frames.request(frames.START, _START_ID, period_ms))
        self._timeline = Timeline(round(self.model.period_s * 1e6))
        self._rest, self._heard_at = b"", time.monotonic()

    def _read(self) -> list[Samples | Break]:
        stream, arrived_at = self._gather()
        payloads, self._rest = frames.split(self._rest + stream)
        reports = [report for each in payloads if (report := frames.report(each, _START_ID))]
        if placed := self._timeline.add(reports, arrived_at):
            self._heard_at = time.monotonic()
        elif time.monotonic() - self._heard_at > SILENCE_S:
            if stream:
                raise MeterError(
                    f"the {self.model.title} sends no steady reports: "
                    "save its bytes with --raw, and report this"
                )
            raise MeterError(f"the {self.model.title} has fallen silent: unplug it and plug it in")
        return placed

    def close(self) -> None:
        with suppress(MeterError):
            self._stop()
        super().close()

    def _stop(self) -> bool:
        """Says whether the meter replied. Only one of its two serial ports does."""
        for _ in range(_STOP_TRIES):
            self._transport.write(frames.request(frames.STOP, _STOP_ID))
            rest = b""
            deadline = time.monotonic() + REPLY_TIMEOUT_S
            while (left_s := deadline - time.monotonic()) > 0:
                payloads, rest = frames.split(rest + self._transport.read(left_s))
                if any(frames.acknowledges(payload, _STOP_ID) for payload in payloads):
                    return True
        return False

    def _gather(self) -> tuple[bytes, int]:
        """A batch of bytes, and when its last came. A fault waits until they have been used."""
        stream, arrived_at = b"", 0
        deadline = time.monotonic() + _BATCH_S
        try:
            while (left_s := deadline - time.monotonic()) > 0:
                if chunk := self._transport.read(left_s):
                    stream, arrived_at = stream + chunk, wall_clock_us()
        except MeterError as fault:
            self._fault = fault
        return stream, arrived_at


start = Shizuku
