"""Chooses a meter from what the user gave and what is plugged in, and opens it again and again."""

import os
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from ....support.errors import UserError
from ..meter import Meter, MeterError, Model, Opener, SerialLink, Transport, UsbLink
from . import fnirsi, km003c, rdtech_um, serial_port, shizuku, tc66, usb_port, usb_scan
from .raw import RawFile, Start
from .usb_scan import Attached

_MODULES = (shizuku, rdtech_um, tc66, fnirsi, km003c)  # a new driver is added here
DRIVERS: dict[str, tuple[Model, Start]] = {
    model.name: (model, module.start) for module in _MODULES for model in module.MODELS
}
NAMES = tuple(DRIVERS)
_MODELS = [model for model, _ in DRIVERS.values()]

# The ways into one meter as it is plugged in now. Only one of a CT-3's two ports answers.
_Connectors = list[Callable[[], Transport]]


def opener(meter: str | None, port: str | None, raw: Path | None = None) -> Opener:
    """`port` is a serial port, or a USB meter's serial number or socket. Nothing is sent yet."""
    if meter is not None and meter not in DRIVERS:
        raise UserError(f"no meter is called {meter!r}: choose from {', '.join(NAMES)}")
    saved = RawFile(raw) if raw else None
    try:
        name, connectors = _choose(meter, port)
    except MeterError as error:
        raise UserError(str(error)) from error
    model, start = DRIVERS[name]

    def open_meter() -> Meter:
        faults = []
        for connect in connectors():
            try:
                with ExitStack() as unless_started:
                    transport = unless_started.enter_context(closing(connect()))
                    started = start(saved.tap(transport, model) if saved else transport, model)
                    unless_started.pop_all()
                    return started
            except MeterError as error:
                faults.append(error)
        raise faults[0]

    return open_meter


def _choose(meter: str | None, port: str | None) -> tuple[str, Callable[[], _Connectors]]:
    link = DRIVERS[meter][0].link if meter else None
    if isinstance(link, SerialLink) and link.vendor is None and port is None:
        raise UserError(f"a {meter} has no USB id: pair it, and give its serial port with --port")
    by_serial_port = not isinstance(link, UsbLink)
    scans = [usb_scan.serial_meters] if by_serial_port else []
    if meter is None or not by_serial_port:
        scans.append(usb_scan.usb_meters)
    seen: list[Attached] = []
    scan_fault = ""
    for scan in scans:
        try:
            seen += scan(_MODELS)
        except MeterError as error:  # one library may be missing, and the other find the meter
            scan_fault = str(error)
    fits = [each for each in seen if meter in (None, each.name) and _is_at(each, port)]

    if meter and port and isinstance(link, SerialLink) and not fits:
        return meter, lambda: [partial(serial_port.SerialPort, port, link.baud)]
    if meter is None and fits and not any(each.certain for each in fits):
        raise UserError(
            f"the device in socket {fits[0].socket} has a USB id that other devices use too: "
            f"if it is a meter, give --meter {fits[0].name}"
        )
    fits = [each for each in fits if each.certain] or fits
    if len(fits) > 1:
        raise UserError(f"several meters are plugged in: choose with --port ({_listed(fits)})")
    if not fits:
        missing = f"found no {meter or 'meter'}" + (f" at {port}" if port else "")
        if seen:
            raise UserError(f"{missing}; these are plugged in: {_listed(seen)}")
        otherwise = ", or give --meter and --port" if by_serial_port else ""
        raise UserError(f"{missing}: {scan_fault or 'plug in its data port' + otherwise}")
    return fits[0].name, partial(_connectors, fits[0], bool(port) and port == fits[0].serial)


def _is_at(meter: Attached, port: str | None) -> bool:
    if port is None or port in (meter.socket, meter.serial):
        return True
    return os.path.realpath(port) in map(os.path.realpath, meter.serial_ports)


def _connectors(chosen: Attached, follow_serial: bool) -> _Connectors:
    """A port's name changes on replugging and serial numbers may repeat, so the socket counts."""
    scan = usb_scan.serial_meters if chosen.serial_ports else usb_scan.usb_meters
    same = [
        each
        for each in scan(_MODELS)
        if each.name == chosen.name
        and (follow_serial or each.socket == chosen.socket)
        and (each.serial == chosen.serial or not (follow_serial or (each.serial and chosen.serial)))
    ]
    if len(same) != 1:
        raise MeterError(f"the {chosen.name} is gone: plug it into socket {chosen.socket} again")
    if isinstance(link := DRIVERS[chosen.name][0].link, SerialLink):
        return [partial(serial_port.SerialPort, path, link.baud) for path in same[0].serial_ports]
    assert link
    return [partial(usb_port.UsbPort, same[0].device, link.hid)]


def _listed(meters: list[Attached]) -> str:
    return ", ".join(f"{each.name} at {each.socket}" for each in meters)
