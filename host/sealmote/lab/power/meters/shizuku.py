"""AVHzY CT-3 and the other Shizuku meters (YK001, KT002, UT18), for which there is no library."""

import time
from contextlib import suppress

from ..meter import Meter, MeterError, Model, Transport
from ..samples import Break, Samples
from . import shizuku_frames as frames
from .shizuku_timeline import Timeline

BAUD = 115200  # USB serial ignores it
MODELS = (Model("ct3", "AVHzY CT-3", 0.001, 0.2095e-3),)  # the step is as seen in one recording
REPLY_TIMEOUT_S = 0.3
SILENCE_S = 2.0
_BATCH_S = 0.05
_STOP_TRIES = 3
_STOP_ID, _START_ID = 0, 1


def answers(transport: Transport) -> bool:
    """Stops the meter, and says whether it replied. Only one of its two serial ports does."""
    for _ in range(_STOP_TRIES):
        transport.write(frames.request(frames.STOP, _STOP_ID))
        rest = b""
        deadline = time.monotonic() + REPLY_TIMEOUT_S
        while (left_s := deadline - time.monotonic()) > 0:
            payloads, rest = frames.split(rest + transport.read(left_s))
            if any(frames.acknowledges(payload, _STOP_ID) for payload in payloads):
                return True
    return False


def start(transport: Transport, model: Model) -> Meter:
    try:
        if not answers(transport):
            raise MeterError(f"the {model.title} does not answer: try its other serial port")
        period_ms = round(model.period_s * 1000)
        transport.write(frames.request(frames.START, _START_ID, period_ms.to_bytes(4, "little")))
    except BaseException:
        transport.close()
        raise
    return _Shizuku(transport, model)


class _Shizuku:
    def __init__(self, transport: Transport, model: Model) -> None:
        self.model = model
        self._transport = transport
        self._timeline = Timeline(round(model.period_s * 1e6))
        self._rest = b""
        self._fault: MeterError | None = None
        self._heard_at = time.monotonic()

    def read(self) -> list[Samples | Break]:
        if self._fault:
            raise self._fault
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
            answers(self._transport)
        self._transport.close()

    def _gather(self) -> tuple[bytes, int]:
        """A batch of bytes, and when its last came. A fault waits until they have been used."""
        stream, arrived_at = b"", 0
        deadline = time.monotonic() + _BATCH_S
        try:
            while (left_s := deadline - time.monotonic()) > 0:
                if chunk := self._transport.read(left_s):
                    stream, arrived_at = stream + chunk, time.time_ns() // 1000
        except MeterError as fault:
            self._fault = fault
        return stream, arrived_at
