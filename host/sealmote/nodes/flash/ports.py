"""Finds the board's serial port, follows it, and says why one cannot be used."""

import errno
import os
import sys
import time
from pathlib import Path

import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from ...support.errors import UserError

_ESPRESSIF_VENDOR = 0x303A  # the S3's and C3's own USB, whatever product it claims to be
_USB_BRIDGES = {
    (0x0403, 0x6001),  # FT232R
    (0x0403, 0x6010),  # FT2232
    (0x0403, 0x6014),  # FT232H
    (0x0403, 0x6015),  # FT231X
    (0x067B, 0x2303),  # PL2303
    (0x10C4, 0xEA60),  # CP2102, CP2104
    (0x1A86, 0x55D3),  # CH343
    (0x1A86, 0x55D4),  # CH9102
    (0x1A86, 0x7522),  # CH340K
    (0x1A86, 0x7523),  # CH340
}
_RETURN_S = 20  # Windows takes several seconds over a USB device that is new to it


class Port:
    """A chip's own USB goes at each reset and in deep sleep, and may come back under a new name.

    An S3 also changes its ids when MicroPython starts, so a board is known by its USB socket.
    A port that is in none keeps its name.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        listed = list_ports.comports()
        names = (name.lower(), os.path.realpath(name).lower())
        own = next((port for port in listed if port.device.lower() in names), None)
        self._socket = own and _socket_of(own)
        # The other channels of an adapter that has several.
        self._siblings = {
            port.location
            for port in listed
            if own and port.location != own.location and _socket_of(port) == self._socket
        }

    def is_present(self) -> bool:
        """Brings `name` up to date."""
        if not self._socket:
            return not os.path.isabs(self.name) or os.path.exists(self.name)
        found = sorted(
            port.device
            for port in list_ports.comports()
            if _socket_of(port) == self._socket and port.location not in self._siblings
        )
        if found and self.name not in found and os.path.realpath(self.name) not in found:
            self.name = found[0]
        return bool(found)

    def wait(self) -> str:
        """Its name, once it is there."""
        deadline = time.monotonic() + _RETURN_S
        while not self.is_present():
            if time.monotonic() >= deadline:
                raise UserError(
                    f"{self.name} went away and has not come back; plug the board in again."
                    " A node in deep sleep has no USB, so press its reset button"
                )
            time.sleep(0.1)
        return self.name


def _socket_of(port: ListPortInfo) -> str:
    """pyserial's location is bus-port.port, and then :interface if the device has several."""
    return (port.location or "").partition(":")[0]


def find_port(named: str | None) -> str:
    """The named port, or the only one that looks like a board's. Either way it opens."""
    port = _only_board() if named is None else named
    check_port(port)
    return port


def check_port(port: str) -> None:
    """Opens and closes the port, and sends nothing."""
    if "://" in port:
        return  # a serial server may take one connection only, so that is left for esptool
    try:
        serial.Serial(port, 115200, exclusive=True).close()
    except serial.SerialException as error:
        raise UserError(_why_not(port, error)) from None


def _only_board() -> str:
    boards = sorted(
        port.device
        for port in list_ports.comports()
        if port.vid == _ESPRESSIF_VENDOR or (port.vid, port.pid) in _USB_BRIDGES
    )
    if not boards:
        raise UserError(
            "no board found on USB; plug it in with a cable that carries data,"
            " or name its port with --port"
        )
    if len(boards) > 1:
        raise UserError(
            f"{len(boards)} ports could be the board ({', '.join(boards)}); choose one with --port"
        )
    return boards[0]


def _why_not(port: str, error: serial.SerialException) -> str:
    # On Windows pyserial gives no errno, and "access denied" means that the port is held.
    if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return f"{port} is busy; close the program that has it open (Thonny, a serial monitor)"
    if error.errno in (errno.EACCES, errno.EPERM):
        return f"no permission to open {port}; {_how_to_get_permission(port)}"
    if error.errno in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFound" in str(error):
        return f"there is no port {port}; plug the board in, or leave out --port to search for it"
    return f"{port} does not work as a serial port; check its name, or plug the board in again"


def _how_to_get_permission(port: str) -> str:
    try:
        group = Path(port).group() if sys.platform == "linux" and os.stat(port).st_gid else None
    except (KeyError, OSError):
        group = None
    if group is None:  # joining root's group would be bad advice
        return "ask its owner for read and write access"
    return f"run `sudo usermod -aG {group} $USER`, then log out and in again"
