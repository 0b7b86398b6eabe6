"""Lists the meters that are plugged in, by their USB descriptors. No command is sent to any."""

from typing import Any, NamedTuple

from ..meter import MeterError

_NEEDS_EXTRA = "meters need Sealmote's extra: pip install '.[power]'"
_USB_IDS = {
    (0x0483, 0x003A): "fnb48",
    (0x0483, 0x003B): "c1",
    (0x2E3C, 0x0049): "fnb48s",
    (0x2E3C, 0x5558): "fnb58",
    (0x5FC9, 0x0063): "km003c",
}
_SHIZUKU_IDS = ((0x0483, 0xFFFE), (0x0483, 0xFFFF))
_ST_LINK_ID = (0x0483, 0x374B)  # some Shizuku meters take this debug probe's id
_GIGADEVICE = 0x28E9  # the maker of the TC66's chip, which is in radios and printers too


class Attached(NamedTuple):
    name: str  # of the model
    socket: str  # the bus and the chain of hub ports, as in 1-4.2
    serial: str | None
    certain: bool = True  # if not, it is written to only when the user names the model
    serial_ports: tuple[str, ...] = ()
    device: Any = None  # pyusb's, where there is no serial port


def serial_meters() -> list[Attached]:
    try:
        from serial.tools import list_ports
    except ImportError as error:
        raise MeterError(_NEEDS_EXTRA) from error
    found: dict[str, Attached] = {}
    for port in sorted(list_ports.comports(), key=lambda each: (each.location or "", each.device)):
        usb_id, product = (port.vid, port.pid), (port.product or "").lower()
        if usb_id in _SHIZUKU_IDS or (usb_id == _ST_LINK_ID and "shizuku" in product):
            name, certain = "ct3", "shizuku" in product
        elif port.vid == _GIGADEVICE:
            name, certain = "tc66", "tc66" in product
        else:
            continue
        socket = (port.location or port.device).partition(":")[0]  # the rest is the interface
        meter = found.get(socket, Attached(name, socket, port.serial_number, certain))
        found[socket] = meter._replace(serial_ports=(*meter.serial_ports, port.device))
    return list(found.values())


def usb_meters() -> list[Attached]:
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
    return [
        Attached(name, _socket(device), _serial_number(device), device=device)
        for device in devices
        if (name := _USB_IDS.get((device.idVendor, device.idProduct)))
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
