"""Turns a user's CSV of readings into the file that a simulated sensor replays."""

import re
import struct
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from sealnode.simulation.replay import HEADER, MISSING, RECORD

from ..support.errors import ContentError, UserError
from ..support.user_csv import cells, table


class _Column(NamedTuple):
    name: str
    unit: str
    low: int  # the sensor's range, in `unit`
    high: int
    scale: int  # the driver's units in one `unit`
    names: str  # these two are patterns, for text that has been through `cells.letters`
    units: str


_COLUMNS = (
    _Column("temperature_c", "degC", -40, 85, 100, "temperature|temp", "c|degc|celsius"),
    _Column("humidity_pct", "%RH", 0, 100, 1000, "(relative)?humidity", "pct|pctrh|rh|percent"),
    _Column("pressure_hpa", "hPa", 300, 1100, 1000, "pressure", "hpa|mbar"),
)
_MISSING_WORDS = {"", "na", "n/a", "#n/a", "nan", "null", "none"}


def convert(csv_path: Path, out_path: Path) -> int:
    """Writes the replay file and returns its number of rows. A bad CSV writes nothing."""
    try:
        records = [struct.pack(RECORD, *values) for values in _readings(csv_path)]
    except ContentError as error:
        raise UserError(f"{csv_path}: {error}") from None
    except OSError as error:
        raise UserError(f"can't read {csv_path} ({error.strerror}): check the path") from error
    if not records:
        raise UserError(f"{csv_path} has no readings below its header: add at least one row")
    try:
        out_path.write_bytes(HEADER + b"".join(records))
    except OSError as error:
        raise UserError(
            f"can't write {out_path} ({error.strerror}): check the folder and its free space"
        ) from error
    return len(records)


def _readings(path: Path) -> Iterator[list[int]]:
    layout, rows = table.read(
        path,
        lambda header: sum(bool(_places(column, header)) for column in _COLUMNS),
        lambda cell: any(re.fullmatch(column.units, cells.letters(cell)) for column in _COLUMNS),
    )
    if not (header := layout.header):
        names = ", ".join(column.name for column in _COLUMNS)
        raise ContentError(f"line 1: no header: save the file as CSV, with a line of {names}")
    places = {column: _place(column, header, layout.first_line) for column in _COLUMNS}
    width = 0
    for line, row in rows:
        # Some loggers end the header, or every row, with a separator. Any other change of width
        # may have moved values into the wrong columns.
        width = width or len(row)
        if len(row) != width or "".join(row[len(header) :] + header[len(row) :]).strip():
            raise ContentError(
                f"line {line}: the header has {len(header)} cells and this row has {len(row)}: "
                "give every row each column, and quote any decimal commas"
            )
        yield [_value(row[place], column, line) for column, place in places.items()]


def _places(column: _Column, header: list[str]) -> list[int]:
    """A column under our own name is preferred to one that is only like it."""
    names = list(enumerate(map(cells.letters, header)))
    exact = [place for place, name in names if name == cells.letters(column.name)]
    alike = f"({column.names})({column.units})*"
    return exact or [place for place, name in names if re.fullmatch(alike, name)]


def _place(column: _Column, header: list[str], line: int) -> int:
    match _places(column, header):
        case [place]:
            return place
        case []:
            raise ContentError(
                f"line {line}: no column {column.name}: add it, in {column.unit} or empty"
            )
    raise ContentError(f"line {line}: more than one column is named {column.name}: keep one")


def _value(cell: str, column: _Column, line: int) -> int:
    number, unit = cells.split_unit(cell)
    if number in _MISSING_WORDS:
        return MISSING
    literals = [each for mark in ".," if (each := cells.as_literal(number, mark))]
    shown = f"line {line}: {column.name} {cell.strip()[:30]!r}"
    if not literals or (unit and not re.fullmatch(column.units, cells.letters(unit))):
        raise ContentError(
            f"{shown} is not a number of {column.unit}: correct it or leave it empty"
        )
    # "1,013" can be read in two ways, a thousandfold apart, and no range holds both.
    for value in (round(Decimal(literal) * column.scale) for literal in literals):
        if column.low * column.scale <= value <= column.high * column.scale:
            return value
    raise ContentError(
        f"{shown} is outside the sensor's {column.low} to {column.high} {column.unit}: "
        "check the unit, or leave the cell empty"
    )
