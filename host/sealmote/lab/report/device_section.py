"""The report's section on kinds of device, with the paper's Figures 6, 7, 11 and 12."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from . import devices, document, formats, labels, parts, plots
from .devices import MEASURES, Pooled
from .difference_section import change_bar, change_figure
from .document import Figure, Row, Section, Table, Value
from .findings import INTERVAL
from .labels import PUBLISHED, NamedCell
from .power_findings import SIMULATED

_SHOW: dict[str, plots.Show] = {
    "µs": formats.duration,
    "%": formats.percent,
    "W": lambda watts: formats.quantity(watts, "W"),
}
# The measure, and its figure's file, title and number in the paper
_FIGURES = (
    ("node_key", "node-key", "Key agreement on the node", 6),
    ("encrypt", "encrypt", "Encryption on the node", 7),
    ("power", "power-by-device", "Power, by transport", 11),
    ("busy", "busy-by-device", "Share of time busy with cryptography", 12),
)


class Entry(NamedTuple):
    pooled: Pooled
    label: str
    cells: list[NamedCell]

    @property
    def source(self) -> str:
        return max((cell.source for cell in self.cells), key=len)


def entries(cells: Sequence[NamedCell]) -> dict[str, list[Entry]]:
    """By measure. A label has the settings that vary, or else all that say something."""
    by_id = {(cell.node, cell.id): cell for cell in cells}
    compared = devices.compare(cells)
    found: dict[str, list[Entry]] = {name: [] for name in MEASURES}
    for each in compared:
        used = [by_id[key] for key in each.cells]
        if each.measure == "power":
            used = [
                replace(c, marks=[*c.marks, SIMULATED]) if c.power and c.power.simulated else c
                for c in used
            ]
        found[each.measure].append(Entry(each, "", used))
    for name, own in found.items():
        words = labels.by_settings([entry.cells[0] for entry in own], MEASURES[name].settings)
        found[name] = [e._replace(label=label) for e, label in zip(own, words, strict=True)]
    return found


def _caveat(shown: Sequence[Entry]) -> str:
    return labels.caveat([cell for entry in shown for cell in entry.cells])


def _published(entry: Entry) -> float | None:
    papers, name = [cell.paper for cell in entry.cells if cell.paper], entry.pooled.measure
    if name == "power":
        figures = [paper.wh for paper in papers if paper.wh]
    else:
        figures = [paper.delays[name].mean_us for paper in papers if name in paper.delays]
    return fmean(figures) if figures else None


def _figure(shown: Sequence[Entry], name: str, title: str, number: int) -> Figure | None:
    if not shown:
        return None
    show, rows = _SHOW[shown[0].pooled.unit], []
    for entry in shown:
        each = entry.pooled
        lengths = [(each.mean, entry.cells[0].colour)]
        if each.unit == "%":
            lengths.append((100 - each.mean, plots.PALE))
        whisker = None if each.low is None or each.high is None else (max(each.low, 0), each.high)
        rows.append(
            plots.Bar(
                entry.label, lengths, show(each.mean), whisker, _published(entry), each.device
            )
        )
    cells = [cell for entry in shown for cell in entry.cells]
    quoted = [c.paper for e in shown if _published(e) for c in e.cells if c.paper]
    keys = parts.legend(cells, quoted) + [(plots.PALE, "idle")] * (shown[0].pooled.unit == "%")
    log = number == 6 or (plots.needs_log_scale([row.parts[0][0] for row in rows]) and number == 7)
    note = f"After Figure {number} of {PUBLISHED}. Other settings are averaged."
    axis = f"Mean and {INTERVAL}" + ", log scale" * log
    return plots.bars(plots.Heading(name, title, _caveat(shown), note), rows, axis, show, keys, log)


def _differences(found: dict[str, list[Entry]]) -> Figure | None:
    shown = found["node_key"] + found["encrypt"]
    rows = [
        change_bar(
            f"{MEASURES[each.measure].title}: {label}",
            each.difference,
            each.mean - each.difference.mean,
            f"{each.device} less {each.against}",
        )
        for each, label, _ in shown
        if each.difference
    ]
    rows.sort(key=lambda row: row.group)
    return change_figure("device-differences", "What another device changes", rows, _caveat(shown))


def _table(name: str, shown: Sequence[Entry]) -> Table:
    title, unit = MEASURES[name][:2]
    suffix = {"µs": "us", "%": "pct", "W": "w"}[unit]
    columns = [
        *document.texts("Device", "Setting"),
        document.number("Mean", f"mean_{suffix}"),
        document.interval(INTERVAL, suffix, formats.number),
        document.text("Over", "over"),
    ]
    if is_compared := any(entry.pooled.difference for entry in shown):
        columns += [
            document.text("Against", "against"),
            document.number("Difference", f"difference_{suffix}", formats.signed),
            document.interval(INTERVAL, f"difference_{suffix}"),
        ]
    rows = []
    for entry in shown:
        each = entry.pooled
        over = formats.count(each.count, each.over[:-1])
        values: list[Value] = [each.device, entry.label, each.mean, each.low, each.high, over]
        if found := each.difference:
            values += [each.against, found.mean, found.low, found.high]
        elif is_compared:
            values += [None] * 4
        rows.append(Row(values, entry.source))
    file, folded = (
        f"devices-{name.replace('_', '-')}",
        not is_compared or len(rows) > parts.FOLD_ROWS,
    )
    return Table(file, f"{title} by device, in {unit}", columns, rows, "", _caveat(shown), folded)


def section(found: dict[str, list[Entry]]) -> Section:
    figures = [_figure(found[measure], name, title, n) for measure, name, title, n in _FIGURES]
    tables = [_table(name, shown) for name, shown in found.items()]
    return parts.section("devices", "Devices", *figures, _differences(found), *tables)
