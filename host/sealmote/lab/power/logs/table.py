"""Reads a CSV log, a chunk at a time."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from ....support.errors import ContentError
from ....support.user_csv import table
from ....support.user_csv.table import Layout, Row
from ..samples import Samples
from . import dialects, header, names
from .columns import Columns, Rows
from .log import Chunks, Findings, Hints, in_range

_CHUNK_ROWS = 5000
_LATEST_US = 4e15  # the year 2096


def read(path: Path, hints: Hints, findings: Findings) -> Chunks:
    layout, source = table.read(
        path,
        lambda titles: header.count_names(titles, hints),
        lambda cell: any(names.unit_of(cell, each) for each in ("current", "voltage", "power")),
    )
    if not layout.values:
        raise ContentError(
            f"not a log: its first {table.HEAD_LINES} lines have no rows of numbers;"
            " give a CSV file or a .ShizukuRec"
        )
    layout, usual = dialects.in_usual_form(
        path, (layout, (row for _, row in source)), hints, findings
    )
    columns, before = None, 0
    while chunk := list(islice(usual, _CHUNK_ROWS)):
        rows = list(_whole_rows(chunk, layout, findings))
        if not rows:
            yield Samples.of([])  # so that the caller can give up early
            continue
        columns = columns or Columns(layout, rows, hints, findings)
        readers = columns.readers
        written = [reader.read(rows) for reader in readers]
        if hints.interval_s:
            written[0] += np.arange(before, before + len(rows))
        before += len(rows)
        at, volts, amps = (w * r.scale for w, r in zip(written, readers, strict=True))
        if not findings.has_charge:
            volts, amps = amps, volts
        elif columns.is_power:
            amps = np.where(amps == 0, 0, amps / volts)
        good = (np.abs(at) < _LATEST_US) & in_range(volts, amps)
        if findings.clock != "elapsed":
            good &= at > 0
        if not good.all():
            findings.skip(int((~good).sum()), _shown(rows[good.argmin()], layout))
        findings.identify(*(column[good] for column in written))
        yield Samples(np.rint(at[good]).astype(np.int64), volts[good], amps[good])


def _whole_rows(rows: Rows, layout: Layout, findings: Findings) -> Iterator[Row]:
    """Leaves out those whose cells may have moved."""
    width, named = layout.width, len(layout.header) or layout.width
    for row in rows:
        if len(row) > named and "".join(row[named:]).strip():
            findings.skip(1, f"{_shown(row, layout)}, with more cells than the header")
        elif len(row) >= min(width, named):
            yield row if len(row) >= width else row + [""] * (width - len(row))
        else:
            findings.skip(1, _shown(row, layout))


def _shown(row: list[str], layout: Layout) -> str:
    return repr(layout.separator.join(row)[:60])
