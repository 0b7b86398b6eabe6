"""A text file's lines and cells, in level memory."""

import codecs
import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from .log import LogError

_LONGEST_LINE = 65_536  # characters
_PACKED = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")  # .xlsx and .zip, .xls, .gz


def lines(path: Path) -> Iterator[str]:
    # Older code pages differ from UTF-8 only outside ASCII, where just the micro sign matters.
    # It is B5 in most of them. Any other byte makes a unit unknown, and never a different one.
    encoding = _encoding(path)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    with path.open(encoding=encoding, errors=errors) as file:
        while block := file.read(_LONGEST_LINE):
            rest = file.readline(_LONGEST_LINE)
            if len(block) - block.rfind("\n") + len(rest) > _LONGEST_LINE:
                raise LogError("not a log: a line is over 65,536 characters; check the file")
            block += rest
            if not block.isascii():
                block = block.replace("\udcb5", "\u00b5").replace("\udca0", " ")
                block = block.replace("\ufeff", "").encode(errors="replace").decode()
            yield from io.StringIO(block.replace("\x1a", ""))  # Ctrl-Z ends a file from DOS


def cells(source: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        source = (line.strip() for line in source)
    return csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(4)
    if head.startswith(_PACKED):
        raise LogError("a workbook or an archive, not a log; save or unpack it as CSV")
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if 0 in head[:2]:
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8"
