"""A serial port as a meter's transport."""

import errno
import sys
import time
from contextlib import suppress

from ..meter import MeterError

if sys.platform == "win32":
    _FAULTS = (OSError, ValueError)
else:
    import termios

    _FAULTS = (OSError, ValueError, termios.error)

# A read waits in slices, because pyserial sets the port up again whenever its timeout changes.
_SLICE_S = 0.02


class SerialPort:
    def __init__(self, path: str, baud: int) -> None:
        try:
            import serial
        except ImportError:
            raise MeterError("serial meters need pyserial: install sealmote[power]") from None
        self._path = path
        try:
            self._port = serial.Serial(
                path, baud, timeout=_SLICE_S, write_timeout=1, exclusive=True
            )
        except _FAULTS as error:
            raise MeterError(f"cannot open {path}: {_reason(error)}") from error

    def write(self, data: bytes) -> None:
        try:
            self._port.write(data)
        except _FAULTS as error:
            raise self._gone() from error

    def read(self, timeout_s: float) -> bytes:
        deadline = time.monotonic() + timeout_s
        try:
            while not (waiting := self._port.in_waiting) and time.monotonic() < deadline:
                if first := self._port.read(1):
                    return first + self._port.read(self._port.in_waiting)
            return self._port.read(waiting)
        except _FAULTS as error:
            raise self._gone() from error

    def close(self) -> None:
        with suppress(*_FAULTS):
            self._port.close()

    def _gone(self) -> MeterError:
        return MeterError(f"the meter on {self._path} has gone: check its cable or its pairing")


def _reason(error: Exception) -> str:
    match getattr(error, "errno", None):
        case errno.ENOENT:
            return "there is no such port; plug the meter in, or name its port"
        case errno.EACCES:
            return "permission denied; join the port's group (often dialout) and log in again"
        case errno.EAGAIN | errno.EBUSY:
            return "another program is using it; close that program"
    return f"{error}; check that it is the meter's serial port"
