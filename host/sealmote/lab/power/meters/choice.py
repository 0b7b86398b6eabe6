"""Chooses a meter from what the user gave and what is plugged in, and opens it again and again."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ....support.errors import UserError
from ..meter import Meter, MeterError, Model, Opener, Transport
from . import fnirsi, km003c, rdtech_um, serial_port, shizuku, tc66, usb_port, usb_scan
from .raw import RawFile, Start
from .usb_scan import Attached

DRIVERS: dict[str, tuple[Model, Start]] = {
    model.name: (model, driver.start)
    for driver in (shizuku, rdtech_um, tc66, fnirsi, km003c)
    for model in driver.MODELS
}
NAMES = tuple(DRIVERS)
_BLUETOOTH = {model.name for model in rdtech_um.MODELS}
_BAUD = {model.name: each.BAUD for each in (shizuku, rdtech_um, tc66) for model in each.MODELS}

# The ways into one meter as it is plugged in now. Only one of a CT-3's two ports answers.
_Ways = Callable[[], Sequence[Callable[[], Transport]]]


def opener(meter: str | None, port: str | None, raw: Path | None = None) -> Opener:
    """`port` is a serial port, or a USB meter's serial number or socket. Nothing is sent yet."""
    if meter is not None and meter not in DRIVERS:
        raise UserError(f"no meter is called {meter!r}: choose from {', '.join(NAMES)}")
    saved = RawFile(raw) if raw else None
    try:
        name, ways = _choose(meter, port)
    except MeterError as error:
        raise UserError(str(error)) from error
    model, start = DRIVERS[name]

    def open_by(way: Callable[[], Transport]) -> Meter:
        transport = way()
        try:
            return start(saved.tap(transport, model) if saved else transport, model)
        except BaseException:
            transport.close()
            raise

    def open_meter() -> Meter:
        first, *others = ways()
        try:
            return open_by(first)
        except MeterError:
            for other in others:
                try:
                    return open_by(other)
                except MeterError:
                    continue
            raise

    return open_meter


def _choose(meter: str | None, port: str | None) -> tuple[str, _Ways]:
    if meter in _BLUETOOTH and port is None:
        raise UserError(f"a {meter} has no USB id: pair it, and give its serial port with --port")
    by_serial_port = meter is None or meter in _BAUD
    scans = [usb_scan.serial_meters] if by_serial_port else []
    if meter is None or not by_serial_port:
        scans.append(usb_scan.usb_meters)
    seen: list[Attached] = []
    unseen = ""
    for scan in scans:
        try:
            seen += scan()
        except MeterError as error:  # one library may be missing, and the other find the meter
            unseen = str(error)
    fits = [each for each in seen if meter in (None, each.name) and _is_at(each, port)]

    if meter and port and by_serial_port and not fits:
        return meter, lambda: [_serial(meter, port)]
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
        advice = "plug in its data port" + (", or give --meter and --port" * by_serial_port)
        raise UserError(f"{missing}: {unseen or advice}")
    return fits[0].name, partial(_ways_into, fits[0], follow_serial=_is_serial(fits[0], port))


def _is_serial(meter: Attached, port: str | None) -> bool:
    return port is not None and port == meter.serial


def _is_at(meter: Attached, port: str | None) -> bool:
    if port is None or port in (meter.socket, meter.serial):
        return True
    return os.path.realpath(port) in map(os.path.realpath, meter.serial_ports)


def _ways_into(chosen: Attached, follow_serial: bool) -> list[Callable[[], Transport]]:
    """A port's name changes on replugging and serial numbers may repeat, so the socket counts."""
    same = [
        each
        for each in (usb_scan.serial_meters if chosen.serial_ports else usb_scan.usb_meters)()
        if each.name == chosen.name
        and (follow_serial or each.socket == chosen.socket)
        and (each.serial == chosen.serial or not (follow_serial or (each.serial and chosen.serial)))
    ]
    if len(same) != 1:
        raise MeterError(f"the {chosen.name} is gone: plug it into socket {chosen.socket} again")
    if chosen.serial_ports:
        return [_serial(chosen.name, path) for path in same[0].serial_ports]
    return [partial(usb_port.UsbPort, same[0].device, hid=chosen.name != "km003c")]


def _serial(name: str, path: str) -> Callable[[], Transport]:
    return partial(serial_port.SerialPort, path, _BAUD[name])


def _listed(meters: list[Attached]) -> str:
    return ", ".join(f"{each.name} at {each.socket}" for each in meters)
