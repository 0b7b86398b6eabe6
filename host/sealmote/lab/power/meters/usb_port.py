"""A meter's pair of USB endpoints, through pyusb."""

import errno
import math
from contextlib import suppress
from typing import Any

from ..meter import MeterError

_HID_CLASS = 3
_IN = 0x80  # the direction bit of an endpoint's address
_BULK_PAIR = {0x01, 0x81}
_PACKET_BYTES = 64  # a longer read would wait for further packets, and spoil their times
_WRITE_TIMEOUT_MS = 1000


class UsbPort:
    """Borrows one interface from the kernel: the HID one, or that with endpoints 01 and 81.

    The device is never reset or reconfigured, which can freeze a FNIRSI meter.
    """

    def __init__(self, device: Any, hid: bool) -> None:
        import usb.util

        self._device = device
        self._borrowed: int | None = None
        try:
            number, self._out, self._in = self._find_interface(hid)
            with suppress(NotImplementedError):  # not every system has drivers to detach
                if device.is_kernel_driver_active(number):
                    device.detach_kernel_driver(number)
                    self._borrowed = number
            usb.util.claim_interface(device, number)
        except (OSError, NotImplementedError, MeterError) as error:
            self.close()
            raise self._explained(error) from error

    def write(self, data: bytes) -> None:
        try:
            written = self._device.write(self._out, data, _WRITE_TIMEOUT_MS)
        except OSError as error:
            raise self._explained(error) from error
        if written != len(data):
            raise MeterError("the meter took only part of a command: replug it")

    def read(self, timeout_s: float) -> bytes:
        timeout_ms = max(1, math.ceil(timeout_s * 1000))  # libusb takes 0 to mean for ever
        try:
            return bytes(self._device.read(self._in, _PACKET_BYTES, timeout_ms))
        except OSError as error:
            if error.errno == errno.ETIMEDOUT:
                return b""
            raise self._explained(error) from error

    def close(self) -> None:
        import usb.util

        borrowed, self._borrowed = self._borrowed, None
        if borrowed is not None:
            with suppress(OSError):  # the kernel takes back only an interface that is free
                usb.util.release_interface(self._device, borrowed)
            with suppress(OSError, NotImplementedError):
                self._device.attach_kernel_driver(borrowed)
        with suppress(OSError):
            usb.util.dispose_resources(self._device)

    def _find_interface(self, hid: bool) -> tuple[int, int, int]:
        for interface in self._device.get_active_configuration():
            addresses = {endpoint.bEndpointAddress for endpoint in interface}
            if interface.bInterfaceClass == _HID_CLASS if hid else addresses == _BULK_PAIR:
                out, into = min(addresses, default=0), max(addresses, default=0)
                if into & _IN and not out & _IN:
                    return interface.bInterfaceNumber, out, into
        raise MeterError("this device has a meter's USB id but not its interface: unplug it")

    def _explained(self, error: Exception) -> MeterError:
        if isinstance(error, MeterError):
            return MeterError(str(error))
        code = getattr(error, "errno", None)
        if code == errno.EACCES:
            rule = (
                f'SUBSYSTEM=="usb", ATTR{{idVendor}}=="{self._device.idVendor:04x}", '
                f'ATTR{{idProduct}}=="{self._device.idProduct:04x}", GROUP="plugdev", MODE="0660"'
            )
            return MeterError(
                f"no permission to open the meter: on Linux, put {rule} in "
                "/etc/udev/rules.d/70-sealmote.rules, join the group plugdev, and replug the meter"
            )
        if code == errno.EBUSY:
            return MeterError("another program is using the meter: close that program")
        cause = getattr(error, "strerror", None) or error
        return MeterError(f"the meter's USB link failed ({cause}): replug it")
