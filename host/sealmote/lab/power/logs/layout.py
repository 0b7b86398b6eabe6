"""Finds a table's separator and header, and the column of each quantity."""

import csv
import re
from collections import Counter
from typing import NamedTuple

from . import names, text
from .log import Hints, LogError

HEAD_LINES = 200  # how far down the header may be
_NUMERIC_TITLES = 20  # lines above the header that look like data, as "Started,2026-03-02,09:15"
_SEPARATORS = "\t;|, "
_VALUE = re.compile(
    r"[+\u2212-]?[.,]?\d(\d|[.,:/'TZeE+-](?=[\d+-])|\s(?=\d+:|\d{3}))*\s?[a-zA-Z\u00b5\u03bc]{0,3}"
)
_QUANTITIES = ("time", "voltage", "current")


class Layout(NamedTuple):
    separator: str
    first_line: int  # of the data, from 0
    header: list[str]  # empty if there is none
    width: int  # of most rows


class Column(NamedTuple):
    place: int
    title: str
    unit: str | None
    bare: bool


def find(head: list[str], hints: Hints) -> Layout:
    tables = {each: [_split(line, each) for line in head] for each in _SEPARATORS}
    separator = max(tables, key=lambda each: sum(map(_values, tables[each])))
    rows = tables[separator]
    data = [index for index, row in enumerate(rows) if _values(row)]
    if not data:
        raise LogError(
            f"not a log: its first {HEAD_LINES} lines have no rows of numbers;"
            " give a CSV file or a .ShizukuRec"
        )
    width = Counter(len(rows[index]) for index in reversed(data)).most_common(1)[0][0]
    start = next(index for index in data if len(rows[index]) == width)
    best, most = Layout(separator, start, [], width), (0, False, False)
    for index, header in enumerate(rows):
        if index in data:
            if (most[0] > 1 and most[1]) or data.index(index) > _NUMERIC_TITLES:
                break
            continue
        end = index + 1
        if separator == " ":
            header = re.findall(r'"[^"]*"|[^\s#]+(?:\s+[(\[].*?[)\]])?', head[index])
            if len(header) != width:
                continue  # a name with a space in it would move those after it
        if end < len(rows) and end not in data and _is_units(rows[end]):
            units = rows[end] + [""] * len(header)
            header = [f"{name} {unit}".strip() for name, unit in zip(header, units, strict=False)]
            end += 1
        named = sum(any(_rank(name, each, hints) for name in header) for each in _QUANTITIES)
        # A title or a comment may name the quantities too.
        score = (named, len(header) == width, not head[index].startswith("#"))
        if named and (score[1], *score) >= (most[1], *most):
            best, most = Layout(separator, end, [name.strip() for name in header], width), score
    return best


def candidates(layout: Layout, quantity: str, hint: str | None) -> list[Column]:
    """The columns that fit best, which the caller must narrow to one."""
    wanted, unit = _parts(hint, quantity)
    if wanted.isdecimal():
        places = [int(wanted) - 1] if 0 < int(wanted) <= layout.width else []
    elif wanted:
        places = [at for at, name in enumerate(layout.header) if _same(name, wanted)]
    else:
        ranks = [names.meaning(name, quantity).rank for name in layout.header[: layout.width]]
        places = [at for at, rank in enumerate(ranks) if rank and rank == max(ranks)]
    if wanted and not (places and max(places) < layout.width):
        raise LogError(
            f"--{quantity} {hint} fits no column; give a name or a number from 1 to {layout.width},"
            f" and after a colon any unit of {', '.join(names.UNITS[quantity])}"
        )
    return [_column(layout, place, quantity, unit) for place in places]


def only(columns: list[Column], quantity: str, otherwise: str = "") -> Column:
    if not columns:
        raise LogError(f"no {quantity} column; name it with --{quantity} COLUMN:UNIT{otherwise}")
    if len(columns) > 1:
        titles = " or ".join(column.title for column in columns[:4])
        raise LogError(f"the {quantity} may be {titles}; choose with --{quantity} COLUMN")
    return columns[0]


def _column(layout: Layout, place: int, quantity: str, unit: str | None) -> Column:
    name = layout.header[place] if place < len(layout.header) else ""
    meaning = names.meaning(name, quantity)
    title = f"column {place + 1}" + (f" {name[:40]!r}" if name else "")
    return Column(place, title, unit or meaning.unit, meaning.bare)


def _parts(hint: str | None, quantity: str) -> tuple[str, str | None]:
    column, _, last = (hint or "").rpartition(":")
    unit = names.unit_of(last, quantity)
    return (column, unit) if unit else (hint or "", None)


def _rank(name: str, quantity: str, hints: Hints) -> int:
    wanted = _parts(getattr(hints, quantity), quantity)[0]
    return bool(wanted and _same(name, wanted)) or names.meaning(name, quantity).rank


def _same(name: str, wanted: str) -> bool:
    return names.words(name) == names.words(wanted)


def _is_units(row: list[str]) -> bool:
    bare = [cell.strip("()[] ") for cell in row]
    short = all(len(names.words(cell)) <= 3 for cell in row)
    return short and any(names.unit_of(cell, "current") for cell in bare)


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(text.cells([line], separator), [])
    except csv.Error:
        return []


def _values(row: list[str]) -> int:
    """How many cells look like numbers or times, if enough do for a row of data."""
    count = sum(len(cell) < 50 and bool(_VALUE.fullmatch(cell.strip())) for cell in row)
    return count if count >= 2 and not row[0].startswith("#") else 0
