"""Writes the store's rows as CSV, JSON Lines or Parquet, in level memory."""

import csv
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from ..store.rows import COLUMNS
from ..support.checked_toml import Choice
from ..support.errors import UserError

_NAMES = [column.name for column in COLUMNS]
_PARQUET_GROUP_ROWS = 32_768
# Where a spreadsheet would see a formula begin. In many countries a semicolon starts a field.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[=+@-])""")
_FROM_NODES = [index for index, column in enumerate(COLUMNS) if column.free_text]


class Format(Choice):
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"


def write_text(rows: sqlite3.Cursor, form: Format, out: TextIO) -> None:
    if form is Format.JSONL:
        out.writelines(json.dumps(dict(zip(_NAMES, row, strict=True))) + "\n" for row in rows)
    else:
        table = csv.writer(out, lineterminator="\n")
        table.writerow(_NAMES)
        table.writerows(map(_inert, rows))


def _inert(row: tuple[object, ...]) -> list[object]:
    fields = list(row)
    for index in _FROM_NODES:
        if isinstance(text := fields[index], str):
            fields[index] = _as_text(text)
    return fields


@lru_cache(maxsize=256)
def _as_text(text: str) -> str:
    return _FORMULA.sub("'", text)


def write_file(rows: sqlite3.Cursor, form: Format, path: Path) -> None:
    with _replacing(path) as draft:
        if form is Format.PARQUET:
            _write_parquet(rows, draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as out:
                write_text(rows, form, out)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A failed export leaves an earlier one as it was."""
    if not path.parent.is_dir():
        raise UserError(f"{path.parent} is not a folder; create it, or choose another --output")
    if path.exists() and not path.is_file():  # a pipe or a device
        yield path
        return
    draft = path.with_name(f".{path.name}.new")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_parquet(rows: sqlite3.Cursor, path: Path) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise UserError("Parquet needs pyarrow; run: pip install pyarrow") from None
    kinds = {int: pyarrow.int64(), float: pyarrow.float64(), str: pyarrow.string()}
    plain = pyarrow.schema([(column.name, kinds[column.kind]) for column in COLUMNS])
    time = pyarrow.field("time", pyarrow.timestamp("ms", "UTC"))
    schema = plain.set(_NAMES.index("time"), time)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while group := rows.fetchmany(_PARQUET_GROUP_ROWS):
            columns = [list(column) for column in zip(*group, strict=True)]
            writer.write_table(pyarrow.table(columns, schema=plain).cast(schema))
