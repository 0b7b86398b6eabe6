"""What all drivers share.

A driver is a module with `MODELS`, and with `start`, as a rule a subclass of `Driver`. It is
named in the list in choice.py.
"""

from collections.abc import Callable, Iterable

from ....support.clocks import wall_clock_us
from ..meter import MeterError, Model, Transport
from ..samples import Break, Samples


def clock_of(transport: Transport) -> Callable[[], int]:
    """Microseconds since 1970. A replay has its own clock, which gives the saved times."""
    return getattr(transport, "now_us", wall_clock_us)


class Driver:
    """After a fault, it gives the samples that came before, and raises at the next read."""

    def __init__(self, transport: Transport, model: Model) -> None:
        self.model, self._transport = model, transport
        self._now_us = clock_of(transport)
        self._fault: MeterError | None = None
        try:
            self._start()
        except BaseException:
            transport.close()
            raise

    def read(self) -> list[Samples | Break]:
        parts: list[Samples | Break] = []
        if not self._fault:
            try:
                for part in self._read():
                    parts.append(part)
            except MeterError as error:
                self._fault = error
        if self._fault and not parts:
            raise self._fault
        return parts

    def close(self) -> None:
        self._transport.close()

    def _start(self) -> None:
        raise NotImplementedError

    def _read(self) -> Iterable[Samples | Break]:
        raise NotImplementedError
