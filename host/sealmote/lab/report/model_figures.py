"""The paper's Figures 8 to 10: delay against the clock and the key, ours among its six devices."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from . import devices, formats, labels, plots, published
from .device_section import Entry
from .document import Figure
from .labels import PUBLISHED, NamedCell
from .models import BUS_BITS

_COLOURS = (plots.BLUE, plots.ORANGE, plots.GREEN, plots.RED, plots.SKY, plots.GREY)
_X_TITLES = {"clock": "1/c in millionths, with c = MHz x 32", "key": "Public key, bytes"}
# Number, file, title, delay, what is along x, and whether it has only ESPs or only the others
_FIGURES = (
    (8, "encrypt-by-clock", "Encryption against the clock", "encrypt", "clock", None),
    (9, "encrypt-by-clock-esps", "Encryption against the clock: ESPs", "encrypt", "clock", True),
    (9, "encrypt-by-clock-pis", "Encryption against the clock: Pis", "encrypt", "clock", False),
    (10, "node-key-by-clock", "Key agreement against the clock", "node_key", "clock", None),
    (10, "node-key-by-size", "Key agreement against the key's size", "node_key", "key", None),
)


class _Dot(NamedTuple):
    device: str
    is_esp: bool
    x: dict[str, float | None]
    us: float
    cells: Sequence[NamedCell] = ()


def _dot(device: str, mhz: int | None, curve: str | None, us: float) -> _Dot:
    x = {
        "clock": mhz and 1e6 / (mhz * BUS_BITS),
        "key": published.PUBLIC_KEY_BYTES.get(curve or ""),
    }
    return _Dot(device, device.startswith("ESP"), x, us)


def _dots(delay: str, own: Sequence[Entry]) -> Iterator[_Dot]:
    for cell in published.cells():
        if cell.agreement == "ephemeral":
            mhz, us = published.CLOCK_MHZ[cell.device], cell.delays[delay].mean_us
            yield _dot(cell.device, mhz, cell.curve, us)._replace(device=PUBLISHED)
    for pooled, _, cells in own:
        if pooled.setting.get("payload_bytes") in (None, published.PAYLOAD_BYTES):
            clock = devices.clock_mhz(cells[0])
            yield _dot(pooled.device, clock, cells[0].curve, pooled.mean)._replace(cells=cells)


def figures(found: dict[str, list[Entry]]) -> Iterator[Figure]:
    """None unless a node with a known clock has a place in them."""
    kinds = dict.fromkeys(entry.pooled.device for own in found.values() for entry in own)
    colours = {device: _COLOURS[index % len(_COLOURS)] for index, device in enumerate(kinds)}
    colours[PUBLISHED] = plots.INK
    for number, name, title, delay, along, is_esp in _FIGURES:
        every = [dot for dot in _dots(delay, found[delay]) if dot.x["clock"] and dot.x[along]]
        if not any(dot.cells for dot in every):
            continue
        dots = [dot for dot in every if is_esp in (None, dot.is_esp)]
        series, keys = [], []
        for device in dict.fromkeys(dot.device for dot in dots):
            x, y = zip(
                *((dot.x[along] or 0, dot.us) for dot in dots if dot.device == device), strict=True
            )
            series.append(plots.Series(x, y, colours[device]))
            keys.append((colours[device], device))
        note = f"After Figure {number} of {PUBLISHED}. A dot is a setting's mean, at 128 B or less."
        caveat = labels.caveat([cell for dot in dots for cell in dot.cells])
        axes = (_X_TITLES[along], formats.number), ("Delay", formats.duration)
        yield plots.points(plots.Heading(name, title, caveat, note), series, *axes, keys)
