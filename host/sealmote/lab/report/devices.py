"""Kinds of device side by side. Boards of one kind are pooled."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from ...store import trials
from .results import Cell, Difference
from .statistics import interval, unpaired_difference

_ALL = tuple(name for name in trials.Cell._fields if name != "cpu_mhz")  # a clock makes a kind
_NOT_CHIPS = ("modelled", "emulated", "host", "unknown")
ByBlock = dict[int, float]  # outside an experiment, all is block 0


def _delay(name: str) -> Callable[[Cell], ByBlock]:
    def by_block(cell: Cell) -> ByBlock:
        found = cell.delays[name]
        return (found.block_means_us or {0: found.mean_us}) if found else {}

    return by_block


def _busy_pct(cell: Cell) -> ByBlock:
    if not cell.interval_ms:
        return {}
    keys, sealing = _delay("node_key")(cell), _delay("encrypt")(cell)
    agreed = summary.count if (summary := cell.delays["node_key"]) else 0
    whole_us = cell.readings * cell.interval_ms * 1000
    return {
        block: min(100, 100 * (keys.get(block, 0) * agreed + us * cell.messages) / whole_us)
        for block, us in sealing.items()
    }


class Measure(NamedTuple):
    title: str
    unit: str
    settings: tuple[str, ...]  # that get a row each; the others are averaged
    by_block: Callable[[Cell], ByBlock]


MEASURES = {
    "node_key": Measure("Node key", "µs", ("profile", "curve"), _delay("node_key")),
    "encrypt": Measure("Encrypt", "µs", ("profile", "cipher", "payload_bytes"), _delay("encrypt")),
    "busy": Measure("Busy", "%", ("profile", "agreement", "curve", "interval_ms"), _busy_pct),
    "power": Measure(
        "Power",
        "W",
        ("profile", "transport", "interval_ms", "wifi_power_saving", "deep_sleep"),
        lambda cell: cell.power.block_means_w if cell.power else {},
    ),
    "total": Measure("Total", "µs", _ALL, _delay("total")),
}


@dataclass(frozen=True)
class Pooled:
    """One measure of one kind of device, under one setting."""

    measure: str  # a key of MEASURES
    unit: str
    setting: dict[str, Any]
    device: str
    cells: list[tuple[str, int]]  # node and id
    mean: float
    low: float | None
    high: float | None
    over: str  # what the interval's observations are: "boards", or one board's "blocks"
    count: int  # of those
    against: str | None  # the first kind that ran this setting, unless that is this one
    difference: Difference | None  # this less that


class _Kind(NamedTuple):
    machine: str
    mhz: int | None
    runtime: str
    software: str


def clock_mhz(cell: Cell) -> int | None:
    """The untimed emulator runs at its host's speed, whatever clock was planned."""
    return None if "emulated" in cell.marks else cell.cpu_mhz


def _kind(cell: Cell) -> _Kind:
    about = cell.about
    machine = str(about.get("machine") or cell.board or cell.node)
    software = (str(about.get(key, "")) for key in ("backend", "python", "firmware"))
    return _Kind(
        machine.upper() if machine.startswith("esp") else machine,
        clock_mhz(cell),
        next((mark for mark in _NOT_CHIPS if mark in cell.marks), ""),
        " ".join(filter(None, software)),
    )


def names(cells: Sequence[Cell]) -> list[str]:
    """Of each cell's kind of device. Software is named only where nothing else tells two apart."""
    kinds = list(map(_kind, cells))
    alike = Counter(kind[:3] for kind in set(kinds))

    def name(kind: _Kind) -> str:
        notes = ", ".join(filter(None, [kind.runtime, kind.software * (alike[kind[:3]] > 1)]))
        return " ".join(
            filter(
                None,
                [kind.machine, f"at {kind.mhz} MHz" if kind.mhz else "", notes and f"({notes})"],
            )
        )

    return list(map(name, kinds))


def compare(cells: Sequence[Cell]) -> list[Pooled]:
    """By measure, then kind of device, then setting."""
    cells = sorted((cell for cell in cells if cell.messages), key=lambda c: _kind(c).mhz or 1e9)
    devices = names(cells)
    order = list(dict.fromkeys(devices))
    found = []
    for name, measure in MEASURES.items():
        rows: dict[tuple[Any, ...], list[tuple[str, Cell]]] = defaultdict(list)
        for device, cell in zip(devices, cells, strict=True):
            if measure.by_block(cell):
                rows[_values(cell, measure.settings)].append((device, cell))
        pooled = [each for members in rows.values() for each in _pool(name, members)]
        found += sorted(pooled, key=lambda each: order.index(each.device))
    return found


def _values(cell: Cell, settings: Sequence[str]) -> tuple[Any, ...]:
    return tuple(getattr(cell, name) for name in settings)


def _pool(name: str, members: Sequence[tuple[str, Cell]]) -> Iterator[Pooled]:
    measure = MEASURES[name]
    kinds: dict[str, list[Cell]] = defaultdict(list)
    for device, cell in members:
        kinds[device].append(cell)
    # Where plans differ, each kind is averaged over the cells that all of them ran.
    shared = set.intersection(*({_values(cell, _ALL) for cell in own} for own in kinds.values()))
    first: tuple[str, list[float]] | None = None
    for device, own in kinds.items():
        used = [cell for cell in own if _values(cell, _ALL) in shared] or own
        over, values = _observations(used, measure)
        yield Pooled(
            name,
            measure.unit,
            {setting: getattr(used[0], setting) for setting in measure.settings},
            device,
            [(cell.node, cell.id) for cell in used],
            fmean(values),
            *interval(values),
            over,
            len(values),
            first[0] if first else None,
            unpaired_difference(values, first[1]) if first else None,
        )
        first = first or (device, values)


def _observations(cells: Sequence[Cell], measure: Measure) -> tuple[str, list[float]]:
    """A board's blocks share its quirks, so several boards count as one observation each."""
    boards: dict[str, dict[tuple[str, int], list[float]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        for block, value in measure.by_block(cell).items():
            boards[cell.board or cell.node][cell.node, block].append(value)
    means = [[fmean(values) for values in blocks.values()] for blocks in boards.values()]
    return ("blocks", means[0]) if len(means) == 1 else ("boards", [*map(fmean, means)])
