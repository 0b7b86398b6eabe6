"""The report's section on differences: of one setting at a time, and from the control."""

from collections.abc import Sequence

from . import document, effects, formats, labels, parts, plots
from .delay_sections import timed
from .document import Figure, Row, Section, Table, Value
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


def change_bar(label: str, found: Difference, other_us: float, group: str) -> plots.Bar:
    """Its length is in percent of the other's delay, so that microseconds show beside seconds."""
    scale, whisker = 100 / other_us if other_us > 0 else 0, None
    if found.low is not None and found.high is not None:
        whisker = scale * found.low, scale * found.high
    text = "+" * (found.mean > 0) + formats.duration(found.mean)
    length = scale * found.mean, plots.BLUE if found.is_clear else plots.GREY
    return plots.Bar(label, [length], text, whisker, group=group)


def change_figure(name: str, title: str, rows: Sequence[plots.Bar], caveat: str) -> Figure | None:
    keys = [(plots.BLUE, "leaves out zero"), (plots.GREY, "cannot tell")]
    axis = f"Change in delay, and {INTERVAL}"
    heading = plots.Heading(name, title, caveat)
    return plots.bars(heading, rows, axis, formats.percent, keys) if rows else None


def _by_setting(cells: Sequence[NamedCell]) -> tuple[Figure | None, Table]:
    found = [
        (node, effect)
        for node in dict.fromkeys(cell.node for cell in cells)
        for effect in effects.of_node([cell for cell in cells if cell.node == node])
    ]
    bars = [
        change_bar(f"{DELAYS[e.delay]}: {e.one} less {e.other}", e.difference, e.other_us, node)
        for node, e in found
    ]
    figure = change_figure("effects", "What one setting adds", bars, labels.caveat(cells))
    rows = [
        Row([node, e.one, e.other, DELAYS[e.delay], e.pairs, *_figures(e.difference)], e.source)
        for node, e in found
    ]
    columns = document.texts("Node", "Setting", "Against", "Delay")
    columns += [document.number("Pairs", "pairs"), *_FIGURES]
    title = "What one setting adds, in µs"
    note = (
        "Each row is the mean over pairs of cells that differ in nothing else. Totals are compared "
        "under the cheapest key agreement that ran."
    )
    return figure, Table("effects", title, columns, rows, note, labels.caveat(cells))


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
    return parts.section("differences", "Differences", *_by_setting(cells), total, each)
