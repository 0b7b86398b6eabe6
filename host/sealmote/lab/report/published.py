"""The figures of Silva et al. (2023): Tables 4 and 5, the devices' clocks and the size formula.

doi:10.1007/s10796-023-10383-9
silva2023.csv holds the two tables, with curves and ciphers under Sealmote's names.
"""

import csv
import functools
from dataclasses import dataclass
from importlib import resources
from typing import NamedTuple

CLOCK_MHZ = {"ESP8266": 160, "ESP32": 240, "RPi1": 700, "RPi2": 900, "RPi3": 1200, "RPi4": 1500}
PAYLOAD_BYTES = 128
IV_BYTES = 16
PUBLIC_KEY_BYTES = {"x25519": 32, "p521": 132}
DELAYS = ("node_key", "encrypt", "transport", "observer_key", "decrypt")


class Delay(NamedTuple):
    mean_us: float
    sd_us: float


@dataclass(frozen=True)
class Cell:
    """About an hour of one device under one setting."""

    device: str
    transport: str
    agreement: str
    curve: str | None  # a static key has none
    cipher: str
    delays: dict[str, Delay]  # by the names in DELAYS; a static key has no key delays
    wh: float | None
    ah: float | None
    note: str  # why a figure is missing


@functools.cache
def cells() -> tuple[Cell, ...]:
    table = resources.files(__package__).joinpath("silva2023.csv").read_text()
    return tuple(_cell(row) for row in csv.DictReader(table.splitlines()))


def find(
    device: str, transport: str, agreement: str | None, curve: str | None, cipher: str | None
) -> Cell | None:
    """None for a setting that the paper did not run. A static key's curve is ignored."""
    wanted = device.lower(), transport, agreement, None if agreement == "static" else curve, cipher
    for cell in cells():
        if (cell.device.lower(), cell.transport, cell.agreement, cell.curve, cell.cipher) == wanted:
            return cell
    return None


def size_ratio(agreement: str, curve: str | None, payload_bytes: float = PAYLOAD_BYTES) -> float:
    """Bytes sent for each byte of payload: an IV, and for ephemeral keys both public keys.

    The paper prints 322% for P-521, where this formula of its own gives 318.75%.
    """
    keys = 0 if agreement == "static" else 2 * PUBLIC_KEY_BYTES[curve or ""]
    return (payload_bytes + keys + IV_BYTES) / payload_bytes


def _cell(row: dict[str, str]) -> Cell:
    return Cell(
        device=row["device"],
        transport=row["transport"],
        agreement=row["agreement"],
        curve=row["curve"] or None,
        cipher=row["cipher"],
        delays={
            name: Delay(float(row[f"{name}_us"]), float(row[f"{name}_sd"]))
            for name in DELAYS
            if row[f"{name}_us"]
        },
        wh=float(row["wh"]) if row["wh"] else None,
        ah=float(row["ah"]) if row["ah"] else None,
        note=row["note"],
    )
