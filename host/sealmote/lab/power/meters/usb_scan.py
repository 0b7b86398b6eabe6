"""Lists the meters that are plugged in, by their USB descriptors. No command is sent to any."""

from collections.abc import Collection
from typing import Any, NamedTuple

from ..meter import MeterError, Model, SerialLink, UsbLink

_NEEDS_EXTRA = "meters need Sealmote's extra: pip install '.[power]'"


class Attached(NamedTuple):
    name: str  # of the model
    socket: str  # the bus and the chain of hub ports, as in 1-4.2
    serial: str | None
    certain: bool = True  # if not, it is written to only when the user names the model
    serial_ports: tuple[str, ...] = ()
    device: Any = None  # pyusb's, where there is no serial port


def serial_meters(models: Collection[Model]) -> list[Attached]:
    try:
        from serial.tools import list_ports
    except ImportError as error:
        raise MeterError(_NEEDS_EXTRA) from error
    links = {model.name: model.link for model in models if isinstance(model.link, SerialLink)}
    found: dict[str, Attached] = {}
    for port in sorted(list_ports.comports(), key=lambda each: (each.location or "", each.device)):
        socket = (port.location or port.device).partition(":")[0]  # the rest is the interface
        for name, link in links.items():
            certain = link.product_word in (port.product or "").lower()
            if link.vendor and link.vendor == port.vid and (certain or port.pid in link.products):
                meter = found.get(socket, Attached(name, socket, port.serial_number, certain))
                found[socket] = meter._replace(serial_ports=(*meter.serial_ports, port.device))
    return list(found.values())


def usb_meters(models: Collection[Model]) -> list[Attached]:
    try:
        import usb.core
    except ImportError as error:
        raise MeterError(_NEEDS_EXTRA) from error
    try:
        devices = list(usb.core.find(find_all=True))
    except (usb.core.NoBackendError, usb.core.USBError) as error:
        raise MeterError(
            "libusb cannot list USB devices: install it (on Debian, libusb-1.0-0)"
        ) from error
    names = {model.link.usb_id: model.name for model in models if isinstance(model.link, UsbLink)}
    return [
        Attached(name, _socket(device), _serial_number(device), device=device)
        for device in devices
        if (name := names.get((device.idVendor, device.idProduct)))
    ]


def _socket(device: Any) -> str:
    return f"{device.bus}-{'.'.join(map(str, device.port_numbers or [device.address]))}"


def _serial_number(device: Any) -> str | None:
    import usb.util

    try:
        return str(device.serial_number or "") or None
    except (OSError, ValueError, NotImplementedError):  # it takes the right to open the device
        return None
    finally:
        usb.util.dispose_resources(device)
