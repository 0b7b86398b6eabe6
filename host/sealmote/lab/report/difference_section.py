"""The report's section on differences: of one setting at a time, and from the control."""

from collections.abc import Iterator, Sequence

from . import document, effects, formats, labels
from .delay_sections import FOLD_ROWS, SETTING, timed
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


def _by_setting(cells: Sequence[NamedCell]) -> list[Table]:
    rows = [
        Row([node, e.one, e.other, DELAYS[e.delay], e.pairs, *_figures(e.difference)], e.source)
        for node in dict.fromkeys(named.cell.node for named in cells)
        for e in effects.of_node([named for named in cells if named.cell.node == node])
    ]
    columns = document.texts("Node", "Setting", "Against", "Delay")
    columns += [document.number("Pairs", "pairs"), *_FIGURES]
    title = "What one setting adds, in µs"
    note = (
        "Each row is the mean over pairs of cells that differ in nothing else. Totals are compared "
        "under the cheapest key agreement that ran."
    )
    return [Table("effects", title, columns, rows, note, labels.caveat(cells))] if rows else []


def _against_controls(cells: Sequence[NamedCell]) -> list[Table]:
    names = {(named.cell.node, named.cell.id): named.name for named in cells}

    def rows(delay: str) -> Iterator[Row]:
        for named, summary in timed(cells, delay):
            if (found := summary.difference_us) and named.cell.control is not None:
                control = names.get((named.cell.node, named.cell.control))
                yield Row([named.name, control, DELAYS[delay], *_figures(found)], named.source)

    columns = [SETTING, *document.texts("Control", "Delay"), *_FIGURES]
    totals = list(rows("total"))
    parts = [row for delay in DELAYS if delay != "total" for row in rows(delay)]
    return [
        Table(name, f"{title} less the control's, in µs", columns, found, "",
              labels.caveat(cells), folded)
        for name, title, found, folded in (
            ("differences", "Total delay", totals, len(totals) > FOLD_ROWS),
            ("differences-by-delay", "Each delay", parts, True),
        )
        if found
    ]  # fmt: skip


def section(cells: Sequence[NamedCell]) -> Section:
    controlled = _against_controls(cells)
    tables = _by_setting(cells) + controlled
    method = (
        "A block runs every setting once, in random order. Settings are compared block by block, "
        "so a slow hour on the network counts against neither. Each interval stands alone: among "
        "equal settings, about one in twenty will leave out zero."
    )
    paragraphs = [method] if tables else []
    if not controlled:
        paragraphs.append(
            "No setting has a control: a plain cell with the same transport, in the same block "
            "of an experiment."
        )
    return Section("differences", "Differences", paragraphs, [], tables)
