"""Reads a CSV log, a chunk at a time."""

import csv
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ..samples import Samples
from . import text
from .columns import Columns, Rows
from .layout import HEAD_LINES, Layout, find
from .log import Chunks, Findings, Hints, LogError, in_range

_CHUNK_ROWS = 5000
_LATEST_US = 4e15  # the year 2096


def read(path: Path, hints: Hints, findings: Findings) -> Chunks:
    lines = text.lines(path)
    head = list(islice(lines, HEAD_LINES))
    layout = find(head, hints)
    chunks = _rows(chain(head[layout.first_line :], lines), layout, findings)
    columns, before = None, 0
    for rows in chunks:
        if not rows:
            yield Samples.of([])  # so that the caller can give up early
            continue
        columns = columns or Columns(layout, rows, hints, findings)
        readers = (columns.time, columns.voltage, columns.current)
        written = [reader.read(rows) for reader in readers]
        if hints.interval_s:
            written[0] += np.arange(before, before + len(rows))
        before += len(rows)
        with np.errstate(over="ignore"):
            at, volts, amps = (w * r.scale for w, r in zip(written, readers, strict=True))
        good = (np.abs(at) < _LATEST_US) & in_range(volts, amps)
        if findings.clock != "elapsed":
            good &= at > 0
        if not good.all():
            findings.skip(int((~good).sum()), _shown(rows[good.argmin()], layout))
        findings.identify(*(column[good] for column in written))
        yield Samples(np.rint(at[good]).astype(np.int64), volts[good], amps[good])


def _rows(lines: Iterator[str], layout: Layout, findings: Findings) -> Iterator[Rows]:
    """Leaves out blank rows, comments, the header again, and rows whose cells may have moved."""
    source = text.cells(lines, layout.separator)
    header, width = layout.header, layout.width
    named = len(header) or width
    try:
        while chunk := list(islice(source, _CHUNK_ROWS)):
            kept = []
            for row in chunk:
                first = row[0] if row else ""
                if not first[:1].isdigit():
                    bare = [cell.strip() for cell in row]
                    # A spreadsheet's #N/A begins as a comment does, but in a whole row.
                    comment = first.startswith("#") and len(row) != width
                    if not any(bare) or bare == header or comment:
                        continue
                if len(row) > named and "".join(row[named:]).strip():
                    findings.skip(1, f"{_shown(row, layout)}, with more cells than the header")
                elif len(row) >= min(width, named):
                    kept.append(row if len(row) >= width else row + [""] * (width - len(row)))
                else:
                    findings.skip(1, _shown(row, layout))
            yield kept
    except csv.Error as error:
        line = layout.first_line + getattr(source, "line_num", 0)
        raise LogError(f"line {line}: {error}; check the quotes there and above") from None


def _shown(row: list[str], layout: Layout) -> str:
    return repr(layout.separator.join(row)[:60])
