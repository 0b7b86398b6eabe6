"""The interface of a meter's driver."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from typing import Protocol

from .samples import Break, Samples


@dataclass(frozen=True)
class SerialLink:
    """One with no `vendor` is on Bluetooth, and cannot be found by a scan."""

    baud: int
    vendor: int | None = None
    products: Container[int] = ()  # USB ids that it may have, and that other devices have too
    product_word: str = ""  # in its USB product name, in lower case, which settles the matter


@dataclass(frozen=True)
class UsbLink:
    usb_id: tuple[int, int]
    hid: bool  # or else a pair of bulk endpoints


@dataclass(frozen=True)
class Model:
    name: str  # as in plans and in --meter
    title: str
    period_s: float  # between samples
    current_step_a: float | None  # the least change that it reports; None if that is unknown
    link: SerialLink | UsbLink | None = None


class MeterError(Exception):
    """The meter is absent, busy, silent or gone. The text is one line, and names the next step."""


class Transport(Protocol):
    """A serial port, or a USB endpoint pair. Any call but `close` may raise MeterError."""

    def write(self, data: bytes) -> None: ...

    def read(self, timeout_s: float) -> bytes:
        """Whatever has come, as soon as anything has. Empty after the timeout."""

    def close(self) -> None: ...


class Meter(Protocol):
    """Opening one starts it. After a MeterError, close it and open another."""

    @property
    def model(self) -> Model: ...

    def read(self) -> list[Samples | Break]:
        """Returns within about a second, perhaps with nothing."""

    def close(self) -> None:
        """Leaves the meter idle, and never raises."""


Opener = Callable[[], Meter]
