"""Turns a user's CSV of readings into the file that a simulated sensor replays."""

import codecs
import csv
import io
import re
import struct
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sealmote.support.errors import UserError
from sealnode.simulation.replay import HEADER, MISSING, RECORD

if TYPE_CHECKING:
    from _csv import Reader


class _Column(NamedTuple):
    name: str
    unit: str
    low: int  # the sensor's range, in `unit`
    high: int
    scale: int  # the driver's units in one `unit`


_COLUMNS = (
    _Column("temperature_c", "degC", -40, 85, 100),
    _Column("humidity_pct", "%RH", 0, 100, 1000),
    _Column("pressure_hpa", "hPa", 300, 1100, 1000),
)
_SEPARATORS = ",;\t| "
_HEADER_LINES = 100  # how far down the header may be, below titles and comments
_MISSING_WORDS = {"", "na", "n/a", "#n/a", "nan", "null", "none"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII)
_THOUSANDS_MARK = re.compile(r"(?<=^1)[,.\s'\u2019](?=\d{3}([.,]\d+)?$)")


class _LineError(Exception):
    """A cause and a next step, which lack only the file and the line."""


def convert(csv_path: Path, out_path: Path) -> int:
    """Writes the replay file and returns its number of rows. A bad CSV writes nothing."""
    records = [struct.pack(RECORD, *values) for values in _readings(csv_path)]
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
    lines = io.StringIO(_text(path), newline=None).readlines()
    start, separator, names = _find_header(path, lines)
    line = start + 1  # where the row in hand begins; a quoted cell may span lines
    try:
        places = [_place(column, names) for column in _COLUMNS]
        rows = _split(lines[start + 1 :], separator)
        line += 1
        width = 0
        for row in rows:
            if _holds_data(row, names):
                # Some loggers end the header, or every row, with a separator. Any other change
                # of width may have moved values into the wrong columns.
                width = width or len(row)
                unmatched = "".join(row[len(names) :] + names[len(row) :]).strip()
                if len(row) != width or unmatched:
                    raise _LineError(
                        f"the header has {len(names)} cells and this row has {len(row)}: "
                        "give every row each column, and quote any decimal commas"
                    )
                yield [_value(row[at], column) for at, column in zip(places, _COLUMNS, strict=True)]
            line = start + 2 + rows.line_num
    except _LineError as error:
        raise UserError(f"{path}, line {line}: {error}") from None
    except csv.Error as error:
        raise UserError(f"{path}, line {line}: {error}: check the row's quotes") from None


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UserError(f"can't read {path} ({error.strerror}): check the path") from error
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encoding = "utf-32"
    elif data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif 0 in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    else:
        encoding = "utf-8"
    # Older code pages differ from UTF-8 only outside ASCII. That is harmless in other columns,
    # and in ours a replaced byte is not a number. Ctrl-Z ends a file from DOS.
    return data.decode(encoding, "replace").replace("\ufeff", "").rstrip("\x1a")


def _split(lines: list[str], separator: str) -> "Reader":
    if separator == " ":
        lines = [line.strip() + "\n" for line in lines]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _name(cell: str) -> str:
    """Spells "Temperature (°C)", "temperatureC" and "temperature_c" alike."""
    return re.sub(r"[^a-z0-9]", "", cell.lower().replace("%", "pct"))


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    """The index, separator and names of the first line that names the most of our columns."""
    wanted = {_name(column.name) for column in _COLUMNS}
    best, most = None, (0, False)
    for index, line in enumerate(lines[:_HEADER_LINES]):
        for separator in _SEPARATORS:
            try:
                names = [_name(cell) for cell in next(_split([line], separator))]
            except csv.Error:
                continue
            # A comment may list the columns too, so it is the header only if nothing else is.
            score = len(wanted.intersection(names)), not line.startswith("#")
            if score[0] and score > most:
                best, most = (index, separator, names), score
    if best is None:
        raise UserError(
            f"{path}, line 1: no header: save the file as CSV, with a first line that names "
            + ", ".join(column.name for column in _COLUMNS)
        )
    return best


def _place(column: _Column, names: list[str]) -> int:
    name = _name(column.name)
    if name not in names:
        raise _LineError(f"no column {column.name}: add it, with empty cells if it has no values")
    if names.count(name) > 1:
        raise _LineError(f"more than one column is named {column.name}: keep one")
    return names.index(name)


def _holds_data(row: list[str], names: list[str]) -> bool:
    """False for a blank row, a comment, and the header again where files were joined."""
    if not "".join(row).strip() or (row[0].startswith("#") and len(row) < len(names)):
        return False
    return len(row) < len(names) or any(
        _name(cell) != name for cell, name in zip(row, names, strict=False)
    )


def _value(cell: str, column: _Column) -> int:
    text = cell.strip().lower().replace("\u2212", "-")
    if text in _MISSING_WORDS:
        return MISSING
    if column.low > 2:
        # Where the range leaves out 1.013, "1,013" can only be a thousand and thirteen.
        text = _THOUSANDS_MARK.sub("", text)
    shown = repr(cell.strip()[:30])
    if not _NUMBER.fullmatch(text):
        raise _LineError(f"{column.name} {shown} is not a number: correct it or leave it empty")
    number = Decimal(text.replace(",", "."))
    value = round(number * column.scale) if abs(number) < 10**6 else None
    if value is None or not column.low * column.scale <= value <= column.high * column.scale:
        raise _LineError(
            f"{column.name} {shown} is outside the sensor's {column.low} to {column.high} "
            f"{column.unit}: check the unit, or leave the cell empty"
        )
    return value
