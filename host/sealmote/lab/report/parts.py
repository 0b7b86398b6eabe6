"""The tables, figures and sections that the report's parts have in common."""

from collections.abc import Callable, Iterable, Sequence

from . import document, formats, labels, plots, published
from .document import Column, Figure, Row, Section, Table, Value
from .labels import PUBLISHED, NamedCell

SETTING = document.text("Setting", "setting")
FOLD_ROWS = 30


def section(name: str, title: str, *parts: Figure | Table | None) -> Section:
    """Leaves out what has nothing to show. Its prose is in templates/report.html."""
    figures = [part for part in parts if isinstance(part, Figure)]
    tables = [part for part in parts if isinstance(part, Table) and part.rows]
    return Section(name, title, (), figures, tables)


def folding_table(
    name: str, title: str, columns: Sequence[Column], rows: Sequence[Row], note: str, caveat: str
) -> Table:
    return Table(name, title, columns, rows, note, caveat, len(rows) > FOLD_ROWS)


def cell_table(
    name: str,
    title: str,
    columns: Sequence[Column],
    cells: Sequence[NamedCell],
    values: Callable[[NamedCell], Iterable[Value]],
    note: str = "",
    quote: Callable[[published.Cell], Iterable[Value]] | None = None,
) -> Table:
    """A row for each cell, and under a `classic` one the published row, if `quote` makes one."""
    rows = []
    for cell in cells:
        rows.append(Row([cell.name, *values(cell)], cell.source))
        if quote and (paper := cell.paper):
            rows.append(Row([labels.paper_name(paper), *quote(paper)], PUBLISHED, True))
    folded = len(cells) > FOLD_ROWS
    return Table(name, title, [SETTING, *columns], rows, note, labels.caveat(cells), folded)


def legend(cells: Sequence[NamedCell], quoted: Iterable[published.Cell] = ()) -> list[plots.Key]:
    """The profiles, if there are several, and the devices whose published figures are marked."""
    profiles = {cell.colour: cell.profile for cell in cells}
    keys = list(profiles.items()) if len(profiles) > 1 else []
    if devices := sorted({paper.device for paper in quoted}):
        keys.append((plots.INK, f"{formats.listed(devices)} in {PUBLISHED}"))
    return keys
