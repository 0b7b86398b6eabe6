"""What to call a cell, and what to say about where its figures come from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from . import formats, plots, published
from .results import Cell

TITLES = {
    "profile": "Profile",
    "transport": "Transport",
    "agreement": "Key agreement",
    "curve": "Curve",
    "cipher": "Cipher",
    "payload_bytes": "Payload",
    "interval_ms": "Interval",
    "cpu_mhz": "CPU clock",
}
SETTINGS = tuple(TITLES)
CRYPTOGRAPHY = ("agreement", "curve", "cipher")
_WORDS = {
    "mqtt": "MQTT",
    "http": "HTTP",
    "x25519": "X25519",
    "p521": "P-521",
    "aes128": "AES-128",
    "aes192": "AES-192",
    "aes256": "AES-256",
    "chacha20": "ChaCha20",
}
_MARKS = {
    "emulated": "emulated board",
    "host": "node run on a computer",
    "simulated": "simulated sensor",
}
PUBLISHED = "Silva et al. (2023)"
_COLOURS = {"sealed": plots.BLUE, "classic": plots.ORANGE, "plain": plots.GREY}


def word(setting: str, value: str | int | None) -> str:
    if value is None:
        return ""
    if setting == "interval_ms":
        return "every " + formats.duration(int(value) * 1000)
    unit = {"payload_bytes": " B", "cpu_mhz": " MHz"}.get(setting, "")
    return _WORDS.get(str(value), f"{value}{unit}")


@dataclass(frozen=True)
class NamedCell:
    cell: Cell
    name: str  # only the settings that tell it from the report's other cells

    @property
    def source(self) -> str:
        return ", ".join(_MARKS.get(mark, mark) for mark in self.cell.marks) or "measured"

    @property
    def colour(self) -> str:
        return _COLOURS.get(self.cell.profile, plots.GREEN)

    @property
    def paper(self) -> published.Cell | None:
        """The published cell with these settings and this payload, for `classic` alone."""
        cell = self.cell
        if cell.profile != "classic" or cell.payload_bytes not in (None, published.PAYLOAD_BYTES):
            return None
        return published.find(
            _device(cell), cell.transport, cell.agreement or "", cell.curve, cell.cipher or ""
        )


def _device(cell: Cell) -> str:
    """The paper's name for the node's chip. Any other node gets the paper's smallest, the ESP8266.

    Its ESP32 is the original one, not a C3 or an S3.
    """
    return "ESP32" if cell.about.get("machine") == "esp32" else "ESP8266"


def paper_name(cell: published.Cell) -> str:
    words = [word(setting, getattr(cell, setting)) for setting in SETTINGS[1:5]]
    return " ".join(filter(None, [cell.device + ":", *words]))


def _varies(cells: Sequence[Cell], setting: str) -> bool:
    values = {getattr(cell, setting) for cell in cells}
    return len(values - {None} if setting in CRYPTOGRAPHY else values) > 1


def _distinguishing(cells: Sequence[Cell], settings: Sequence[str]) -> list[str]:
    """Those that vary. A node's name stands for its clock, if it has only one."""
    one_clock = len({(c.node, c.cpu_mhz) for c in cells}) == len({c.node for c in cells})
    varied = [name for name in settings if _varies(cells, name)]
    return [name for name in varied if name != "cpu_mhz" or not one_clock]


def _names(cells: Sequence[Cell], settings: Sequence[str]) -> list[str]:
    distinguishing = _distinguishing(cells, settings)
    several_nodes = _varies(cells, "node")
    names = []
    for cell in cells:
        words = [word(setting, getattr(cell, setting)) for setting in distinguishing]
        if not any(words):
            words = [word(name, getattr(cell, name)) for name in SETTINGS[:5] if name in settings]
        name = " ".join(filter(None, words))
        names.append(f"{cell.node}: {name}" if several_nodes else name)
    return names


def name_all(cells: Sequence[Cell]) -> list[NamedCell]:
    names = _names(cells, SETTINGS)
    uses = Counter(names)
    return [
        NamedCell(cell, f"{name} (cell {cell.id})" if uses[name] > 1 else name)
        for cell, name in zip(cells, names, strict=True)
    ]


def merged(cells: Sequence[NamedCell], settings: Sequence[str]) -> dict[str, list[NamedCell]]:
    """Each node's cells that agree in these settings, by a name for them."""
    groups: dict[str, list[NamedCell]] = {}
    for named, name in zip(cells, _names([each.cell for each in cells], settings), strict=True):
        groups.setdefault(name, []).append(named)
    return groups


def shared_settings(cells: Sequence[Cell]) -> str:
    words = [
        next(filter(None, (word(setting, getattr(cell, setting)) for cell in cells)), "")
        for setting in SETTINGS
        if not _varies(cells, setting)
    ]
    return ", ".join(filter(None, words))


def caveat(cells: Sequence[NamedCell]) -> str:
    marked = [named for named in cells if named.cell.marks]
    if not marked:
        return ""
    if len({named.source for named in cells}) == 1:
        return marked[0].source.capitalize() + "."
    nodes: dict[str, dict[str, None]] = {}
    for named in marked:
        nodes.setdefault(named.source, {})[named.cell.node] = None
    return " ".join(
        f"{source.capitalize()}: {formats.listed(list(names))}." for source, names in nodes.items()
    )


def profile_keys(cells: Sequence[NamedCell]) -> list[plots.Key]:
    keys = {named.colour: named.cell.profile for named in cells}
    return list(keys.items()) if len(keys) > 1 else []
