"""A file's separator, header and rows, in level memory."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from ..errors import ContentError
from ..files import encoding_of
from .cells import letters, looks_like_value

HEAD_LINES = 200  # how far down the header may be
_NUMERIC_TITLES = 20  # lines above the header that look like data, as "Started,2026-03-02,09:15"
_SURE_NAMES = 3  # a line that names so many columns, and is as wide as the rows, is the header
_SEPARATORS = "\t;|, "
_LONGEST_LINE = 65_536  # characters
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")  # .xlsx and .zip, .xls, .gz
_SAMPLE_BYTES = 4 << 20  # from which the encoding is told
# Latin-1 stands for every code page. Outside ASCII only the signs for micro and degree matter,
# which most of them share. Any other byte makes a unit unknown, and never a different one.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "latin_1"]

Row = list[str]
CountNames = Callable[[Row], int]  # how many of the columns that are sought a line names
IsUnit = Callable[[str], object]


class Layout(NamedTuple):
    separator: str
    first_line: int  # of the data, from 0
    header: Row  # with any row of units joined on; empty if there is none
    width: int  # of most rows
    values: int  # cells in the first lines that look like numbers or times
    is_sure: bool = False


def read(
    path: Path, count_names: CountNames, is_unit: IsUnit
) -> tuple[Layout, Iterator[tuple[int, Row]]]:
    """The rows come with the line on which each begins."""
    lines = _lines(path)
    head = list(islice(lines, HEAD_LINES))
    layouts = (_layout(head, separator, count_names, is_unit) for separator in _SEPARATORS)
    layout = max(layouts, key=lambda each: (each.is_sure, each.values))
    return layout, _rows(head, lines, layout)


def _lines(path: Path) -> Iterator[str]:
    with path.open("rb", buffering=_SAMPLE_BYTES) as raw:
        sample = bytearray(raw.peek())  # type: ignore[attr-defined]
        if sample.startswith(_ARCHIVES):
            raise ContentError("a workbook or an archive; save or unpack it as CSV")
        if len(sample) == _SAMPLE_BYTES:
            while not sample[-4:].isascii():  # it must not end within a character
                del sample[-4:]
        file = io.TextIOWrapper(raw, encoding_of(bytes(sample), _ENCODINGS), "replace")
        while block := file.read(_LONGEST_LINE):
            rest = file.readline(_LONGEST_LINE)
            if len(block) - block.rfind("\n") + len(rest) > _LONGEST_LINE:
                raise ContentError("not a table: a line is over 65,536 characters; check the file")
            # Joined files have a byte-order mark each, and Ctrl-Z ends a file from DOS.
            yield from io.StringIO((block + rest).replace("\ufeff", "").replace("\x1a", ""))


def _layout(head: list[str], separator: str, count_names: CountNames, is_unit: IsUnit) -> Layout:
    rows = [_split(line, separator) for line in head]
    values = list(map(_count_values, rows))
    data = [index for index, count in enumerate(values) if count]
    widths = [len(rows[index]) for index in data] or [len(row) for row in rows if row] or [0]
    width = Counter(reversed(widths)).most_common(1)[0][0]
    start = next((index for index in data if len(rows[index]) == width), 0)
    best, best_score = Layout(separator, start, [], width, sum(values)), (False, 0, False)
    for index, header in enumerate(rows):
        if index in data:
            if best_score >= (True, 2) or data.index(index) > _NUMERIC_TITLES:
                break
            continue
        end = index + 1
        if separator == " ":
            header = re.findall(r'"[^"]*"|[^\s#]+(?:\s+[(\[].*?[)\]])?', head[index])
            if len(header) != width:
                continue  # a name with a space in it would move those after it
        if end < len(rows) and end not in data and _is_units(rows[end], is_unit):
            units = rows[end] + [""] * len(header)
            header = [f"{name} {unit}" for name, unit in zip(header, units, strict=False)]
            end += 1
        header = [name.strip() for name in header]
        named = count_names(header)
        # A title or a comment may name the columns too, and joined files repeat the header.
        score = (len(header) == width, named, not head[index].startswith("#"))
        is_repeat = score == best_score and letters(*header) == letters(*best.header)
        if named and score >= best_score and not is_repeat:
            is_sure = len(header) == width >= named >= _SURE_NAMES
            best, best_score = Layout(separator, end, header, width, sum(values), is_sure), score
    return best


def _rows(head: list[str], rest: Iterator[str], layout: Layout) -> Iterator[tuple[int, Row]]:
    """Leaves out blank rows, comments, and the header or its units again."""
    first = layout.first_line
    above = head[max(0, first - 2) : first] if layout.header else []
    headings = set(map(letters, above)) - {""}
    source = _reader(chain(head[first:], rest), layout.separator)
    line = first + 1
    try:
        for row in source:
            if row and (row[0][:1].isdigit() or not _is_filler(row, layout, headings)):
                yield line, row
            line = first + 1 + source.line_num  # type: ignore[attr-defined]
    except csv.Error as error:
        raise ContentError(f"line {line}: {error}; check the quotes there and above") from None


def _is_filler(row: Row, layout: Layout, headings: set[str]) -> bool:
    # A spreadsheet's #N/A begins as a comment does, but in a whole row.
    is_comment = row[0].startswith("#") and len(row) not in (layout.width, len(layout.header))
    return is_comment or not "".join(row).strip() or letters(*row) in headings


def _reader(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _split(line: str, separator: str) -> Row:
    try:
        return next(_reader([line], separator), [])
    except csv.Error:
        return []


def _is_units(row: Row, is_unit: IsUnit) -> bool:
    is_short = all(len(re.findall(r"[^\W_]+", cell)) <= 3 for cell in row)
    has_unit = any(is_unit(cell.strip("()[] ")) for cell in row)
    return is_short and has_unit and not any(map(looks_like_value, row))


def _count_values(row: Row) -> int:
    """0 unless there are enough for a row of data."""
    count = sum(map(looks_like_value, row))
    return count if count >= 2 and not row[0].startswith("#") else 0
