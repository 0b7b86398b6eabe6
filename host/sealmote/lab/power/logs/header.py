"""Finds the column of each quantity, from a log's header and the user's options."""

from typing import NamedTuple

from ....support.errors import ContentError
from ....support.user_csv.table import Layout
from . import names
from .log import Hints


class Column(NamedTuple):
    place: int
    title: str
    unit: str | None
    bare: bool


def count_names(header: list[str], hints: Hints) -> int:
    time, voltage, current, power = (
        any(_rank(name, each, hints) for name in header) for each in names.UNITS
    )
    return time + voltage + (current or power)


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
        raise ContentError(
            f"--{quantity} {hint} fits no column; give a name or a number from 1 to {layout.width},"
            f" and after a colon any unit of {', '.join(names.UNITS[quantity])}"
        )
    return [_column(layout, place, quantity, unit) for place in places]


def single(columns: list[Column], quantity: str, otherwise: str = "") -> Column:
    if not columns:
        raise ContentError(
            f"no {quantity} column; name it with --{quantity} COLUMN:UNIT{otherwise}"
        )
    if len(columns) > 1:
        titles = " or ".join(column.title for column in columns[:4])
        raise ContentError(f"the {quantity} may be {titles}; choose with --{quantity} COLUMN")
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
