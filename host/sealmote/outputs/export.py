"""Writes the store's rows as CSV, JSON Lines or Parquet, in level memory."""

import csv
import json
import re
import sys
import time
from contextlib import nullcontext
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TextIO

from ..home.folder import Home
from ..store import database, experiments, latest
from ..store.rows import Selection
from ..support.checked_toml import Choice
from ..support.errors import UserError
from ..support.extras import require
from ..support.files import drafting
from .table import Table

_FOLLOW_S = 0.25
_PARQUET_GROUP_ROWS = 32_768
_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
# Where a spreadsheet would see a formula begin. In many countries a semicolon starts a field.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[=+@-])""")


class Format(Choice):
    CSV = "csv"
    JSONL = "jsonl"
    PARQUET = "parquet"


_BY_SUFFIX = {".jsonl": Format.JSONL, ".ndjson": Format.JSONL, ".parquet": Format.PARQUET}
_OTHER_FORMATS = re.compile(
    r"\.(json|xlsx?|ods|tsv|xml|html?|db|sqlite3?|zip|gz|bz2|xz|zst|feather)"
)


def export_readings(
    home: Home, chosen: Selection, form: Format | None, path: Path | None, follow: bool = False
) -> None:
    """With no `path`, to standard output. With no `form`, in the one that the path names."""
    if follow and (path or form is Format.PARQUET or chosen.until != Selection().until):
        raise UserError("--follow prints text without end; leave out --output, --until and Parquet")
    if path and home.owns(path):
        raise UserError(f"{path} is one of the home's own files; choose another --output")
    suffix = path.suffix.lower() if path else ""
    if not form and _OTHER_FORMATS.fullmatch(suffix):
        raise UserError(f"export cannot write {suffix}; name a .csv, .jsonl or .parquet file")
    form = form or _BY_SUFFIX.get(suffix, Format.CSV)
    if form is Format.PARQUET and not path:
        raise UserError("Parquet goes to a file; add --output FILE.parquet")
    if chosen.since >= chosen.until:
        raise UserError("--since is not before --until, so no reading fits; correct one")
    with database.reading(home.store_file) as db:
        for node in chosen.nodes:
            if not latest.has_heard(db, node):
                home.node(node)
        if chosen.experiment is not None and chosen.experiment not in (
            known := experiments.by_name(db)
        ):
            has = f"it has {', '.join(known)}" if known else "it has none"
            raise UserError(f"the home has no experiment called {chosen.experiment!r}; {has}")
    if follow:
        _follow(home, chosen, form)
    elif path:
        write_file(Table(home, chosen), form, path)
    else:
        write_text(Table(home, chosen), form, sys.stdout)


def _follow(home: Home, chosen: Selection, form: Format) -> None:
    """A CSV gets its heading again when an app has declared a new value."""
    after, names = 0, None
    while True:
        rows = Table(home, chosen, after)
        if rows.last_message < after:
            raise UserError("the store has been replaced; start this again")
        write_text(rows, form, sys.stdout, heading=rows.names != names)
        sys.stdout.flush()
        after, names = rows.last_message, rows.names
        time.sleep(_FOLLOW_S)
        while _last_message(home) == after:
            time.sleep(_FOLLOW_S)


def _last_message(home: Home) -> int:
    with database.reading(home.store_file) as db:
        return latest.last_message(db)


def write_text(rows: Table, form: Format, out: TextIO, heading: bool = True) -> None:
    if form is Format.JSONL:
        out.writelines(json.dumps(dict(zip(rows.names, row, strict=True))) + "\n" for row in rows)
    else:
        table = csv.writer(out, lineterminator="\n")
        if heading:
            table.writerow(rows.names)
        from_nodes = [index for index, column in enumerate(rows.columns) if column.free_text]
        table.writerows(_inert(row, from_nodes) for row in rows)


def _inert(row: tuple[object, ...], from_nodes: list[int]) -> list[object]:
    fields = list(row)
    for index in from_nodes:
        if isinstance(text := fields[index], str):
            fields[index] = _as_text(text)
    return fields


@lru_cache(maxsize=256)
def _as_text(text: str) -> str:
    return _FORMULA.sub("'", text)


def write_file(rows: Table, form: Format, path: Path) -> None:
    """A failed export leaves an earlier one as it was."""
    if not path.parent.is_dir():
        raise UserError(f"{path.parent} is not a folder; create it, or choose another --output")
    # /dev/stdout is a link to whatever the shell has opened, which must be written in place.
    is_stream = path.parent in _STREAM_FOLDERS or (path.exists() and not path.is_file())
    with nullcontext(path) if is_stream else drafting(path.resolve()) as draft:
        if form is Format.PARQUET:
            _write_parquet(rows, draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as out:
                write_text(rows, form, out)


def _write_parquet(rows: Table, path: Path) -> None:
    require("parquet", "pyarrow")
    import pyarrow.parquet

    kinds = {int: pyarrow.int64(), float: pyarrow.float64(), str: pyarrow.string()}
    plain = pyarrow.schema([(column.name, kinds[column.kind]) for column in rows.columns])
    time = pyarrow.field("time", pyarrow.timestamp("ms", "UTC"))
    schema = plain.set(rows.names.index("time"), time)
    unwritten = iter(rows)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while group := list(islice(unwritten, _PARQUET_GROUP_ROWS)):
            columns = [list(column) for column in zip(*group, strict=True)]
            writer.write_table(pyarrow.table(columns, schema=plain).cast(schema))
