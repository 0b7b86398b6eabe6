"""The report's section on differences: of one setting at a time, and from the control."""

from collections.abc import Sequence

from . import document, effects, formats, labels, parts
from .delay_sections import timed
from .document import Row, Section, Table, Value
from .findings import INTERVAL
from .labels import NamedCell
from .results import DELAYS, Difference

_FIGURES = [
    document.number("Difference", "difference_us", formats.signed),
    document.interval(INTERVAL, "us"),
    document.number("Blocks", "blocks"),
    document.text("Verdict", "verdict"),
]


def _figures(found: Difference) -> list[Value]:
    return [found.mean, found.low, found.high, found.blocks, found.verdict("slower", "faster")]


def _by_setting(cells: Sequence[NamedCell]) -> Table:
    rows = [
        Row([node, e.one, e.other, DELAYS[e.delay], e.pairs, *_figures(e.difference)], e.source)
        for node in dict.fromkeys(cell.node for cell in cells)
        for e in effects.of_node([cell for cell in cells if cell.node == node])
    ]
    columns = document.texts("Node", "Setting", "Against", "Delay")
    columns += [document.number("Pairs", "pairs"), *_FIGURES]
    title = "What one setting adds, in µs"
    note = (
        "Each row is the mean over pairs of cells that differ in nothing else. Totals are compared "
        "under the cheapest key agreement that ran."
    )
    return Table("effects", title, columns, rows, note, labels.caveat(cells))


def _against_controls(cells: Sequence[NamedCell], delays: Sequence[str]) -> list[Row]:
    names = {(cell.node, cell.id): cell.name for cell in cells}
    return [
        Row([cell.name, names[cell.node, cell.control], DELAYS[delay], *_figures(d)], cell.source)
        for delay in delays
        for cell, summary in timed(cells, delay)
        if (d := summary.difference_us) and cell.control is not None
    ]


def section(cells: Sequence[NamedCell]) -> Section:
    columns = [*document.texts("Setting", "Control", "Delay"), *_FIGURES]
    less, caveat = "less the control's, in µs", labels.caveat(cells)
    rows = _against_controls(cells, ["total"])
    total = parts.folding_table("differences", f"Total delay {less}", columns, rows, "", caveat)
    rows = _against_controls(cells, [delay for delay in DELAYS if delay != "total"])
    each = Table("differences-by-delay", f"Each delay {less}", columns, rows, "", caveat, True)
    return parts.section("differences", "Differences", _by_setting(cells), total, each)
