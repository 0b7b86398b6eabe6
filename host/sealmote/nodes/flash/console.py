"""A board's serial line, which is opened again whenever its port goes and comes back."""

import time
from collections.abc import Iterator
from contextlib import suppress

import serial

from .ports import Port

_BAUD = 115_200
_POLL_S = 0.05
_RESET_PULSE_S = 0.1
_LONGEST_LINE = 400  # bytes that are kept of a line


class Console:
    """While the port is away, nothing is heard and what is sent is lost, as with a deaf board."""

    def __init__(self, port: Port) -> None:
        self._port = port
        self._line: serial.Serial | None = None
        self._heard = b""

    @property
    def is_open(self) -> bool:
        return self._line is not None

    def exchange(self, sent: bytes, awaited: bytes, patience_s: float) -> bool:
        """Whether `awaited` came. What follows it is kept for the next call."""
        deadline = time.monotonic() + patience_s
        self._transfer(sent)
        while awaited not in self._heard:
            if not self._line or time.monotonic() >= deadline:
                self._heard = self._heard[-len(awaited) :]
                return False
            self._transfer(b"")
        self._heard = self._heard.partition(awaited)[2]
        return True

    def lines(self, seconds: float) -> Iterator[str]:
        """What the board prints in that time, less the noise of a ROM at another baud rate."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._transfer(b"")
            *whole, rest = self._heard.split(b"\n")
            self._heard = rest[:_LONGEST_LINE]
            for line in whole:
                with suppress(UnicodeDecodeError):
                    if (text := line[:_LONGEST_LINE].decode().strip()) and text.isprintable():
                        yield text

    def reset(self) -> None:
        """Pulls the chip's reset line through RTS, on a board that is wired for esptool."""
        self._set_rts(True)
        time.sleep(_RESET_PULSE_S)
        self._set_rts(False)

    def close(self) -> None:
        self._set_rts(False)  # dropping DTR first would reset the board
        line, self._line = self._line, None
        if line:
            with suppress(OSError):
                line.close()

    def _set_rts(self, level: bool) -> None:
        """Windows' usbser.sys sends a change of RTS only with the next write of DTR."""
        if self._line:
            with suppress(OSError):  # not every port has these lines
                self._line.rts = level
                self._line.dtr = False

    def _transfer(self, sent: bytes) -> None:
        try:
            if not self._line and self._port.is_present():
                self._line = serial.serial_for_url(self._port.name, _BAUD, timeout=_POLL_S)
            if self._line:
                self._line.write(sent)
                self._heard += self._line.read(self._line.in_waiting or 1)
                return
        except OSError:
            self.close()
        time.sleep(_POLL_S)
