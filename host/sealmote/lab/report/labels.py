"""What to call a cell, and what to say about where its figures come from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from . import formats, plots, published
from .results import MARKS, SWITCHES, Cell

TITLES = {
    "profile": "Profile",
    "transport": "Transport",
    "agreement": "Key agreement",
    "curve": "Curve",
    "cipher": "Cipher",
    "payload_bytes": "Payload",
    "interval_ms": "Interval",
    "cpu_mhz": "CPU clock",
    "wifi_power_saving": "Wi-Fi",
    "deep_sleep": "Sleep",
}
SETTINGS = tuple(TITLES)
CRYPTOGRAPHY = ("agreement", "curve", "cipher")
_WORDS = {
    "mqtt": "MQTT",
    "http": "HTTP",
    "x25519": "X25519",
    "p521": "P-521",
    "x25519-mlkem768": "X25519+ML-KEM",
    "aes128": "AES-128",
    "aes192": "AES-192",
    "aes256": "AES-256",
    "chacha20": "ChaCha20",
}
PUBLISHED = "Silva et al. (2023)"
_COLOURS = {"sealed": plots.BLUE, "classic": plots.ORANGE, "plain": plots.GREY}


def word(setting: str, value: str | int | None) -> str:
    if value is None:
        return ""
    if setting in SWITCHES:
        return SWITCHES[setting][bool(value)]
    if setting == "interval_ms":
        return "every " + formats.duration(int(value) * 1000)
    unit = {"payload_bytes": " B", "cpu_mhz": " MHz"}.get(setting, "")
    return _WORDS.get(str(value), f"{value}{unit}")


@dataclass(kw_only=True)
class NamedCell(Cell):
    name: str  # only the settings that tell it from the report's other cells

    @property
    def source(self) -> str:
        return ", ".join(MARKS.get(mark, mark) for mark in self.marks) or "measured"

    @property
    def colour(self) -> str:
        return _COLOURS.get(self.profile, plots.GREEN)

    @property
    def paper(self) -> published.Cell | None:
        """The published cell with these settings and this payload, for `classic` alone."""
        if self.profile != "classic" or self.payload_bytes not in (None, published.PAYLOAD_BYTES):
            return None
        # The paper's ESP32 is the original, not a C3 or an S3. Any other node gets its smallest.
        device = "ESP32" if self.about.get("machine") == "esp32" else "ESP8266"
        return published.find(device, self.transport, self.agreement, self.curve, self.cipher)


def paper_name(cell: published.Cell) -> str:
    words = [word(setting, getattr(cell, setting)) for setting in SETTINGS[1:5]]
    return " ".join(filter(None, [cell.device + ":", *words]))


def _varies(cells: Sequence[Cell], setting: str) -> bool:
    values = {getattr(cell, setting) for cell in cells}
    return len(values - {None} if setting in CRYPTOGRAPHY else values) > 1


def by_settings(cells: Sequence[Cell], settings: Sequence[str]) -> list[str]:
    """By those that vary. If none does, by those that every cell has."""
    varied = [name for name in settings if _varies(cells, name)]
    names = []
    for cell in cells:
        words = [word(setting, getattr(cell, setting)) for setting in varied]
        if not any(words):
            words = [word(name, getattr(cell, name)) for name in SETTINGS[:5] if name in settings]
        names.append(" ".join(filter(None, words)))
    return names


def _names(cells: Sequence[Cell], settings: Sequence[str]) -> list[str]:
    """A node's name stands for its clock, if it has only one."""
    one_clock = len({(c.node, c.cpu_mhz) for c in cells}) == len({c.node for c in cells})
    names = by_settings(cells, [name for name in settings if name != "cpu_mhz" or not one_clock])
    if not _varies(cells, "node"):
        return names
    return [f"{cell.node}: {name}" for cell, name in zip(cells, names, strict=True)]


def name_all(cells: Sequence[Cell]) -> list[NamedCell]:
    names = _names(cells, SETTINGS)
    uses = Counter(names)
    return [
        NamedCell(**vars(cell), name=f"{name} (cell {cell.id})" if uses[name] > 1 else name)
        for cell, name in zip(cells, names, strict=True)
    ]


def merged(cells: Sequence[NamedCell], settings: Sequence[str]) -> dict[str, list[NamedCell]]:
    """Each node's cells that agree in these settings, by a name for them."""
    groups: dict[str, list[NamedCell]] = {}
    for cell, name in zip(cells, _names(cells, settings), strict=True):
        groups.setdefault(name, []).append(cell)
    return groups


def shared_settings(cells: Sequence[Cell]) -> str:
    words = [
        next(filter(None, (word(setting, getattr(cell, setting)) for cell in cells)), "")
        for setting in SETTINGS
        if not _varies(cells, setting)
        and (setting != "deep_sleep" or (cells and cells[0].deep_sleep))
    ]
    return ", ".join(filter(None, words))


def caveat(cells: Sequence[NamedCell]) -> str:
    marked = [cell for cell in cells if cell.marks]
    if not marked:
        return ""
    if len({cell.source for cell in cells}) == 1:
        return marked[0].source.capitalize() + "."
    nodes: dict[str, dict[str, None]] = {}
    for cell in marked:
        nodes.setdefault(cell.source, {})[cell.node] = None
    return " ".join(
        f"{source.capitalize()}: {formats.listed(list(names))}." for source, names in nodes.items()
    )
