"""Rewrites the tables of a few instruments into the usual form: a row with named columns."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from ....support.errors import ContentError
from ....support.user_csv import table
from ....support.user_csv.cells import letters
from ....support.user_csv.table import Layout, Row
from ..samples import Floats
from .log import Findings, Hints
from .numbers import Numbers

Table = tuple[Layout, Iterator[Row]]
_CHUNK_ROWS = 5000
_WHOLE_AND_FRACTION = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_OTII_HEADER = ["timestamp", "value"]
_OTII_NAME = re.compile(r"(?<![a-z])(current|power|voltage)(?![a-z])", re.IGNORECASE)


def in_usual_form(path: Path, found: Table, hints: Hints, findings: Findings) -> Table:
    layout, rows = found
    sample = list(islice(rows, table.HEAD_LINES))
    rows = chain(sample, rows)
    if _has_split_numbers(layout, sample):
        findings.warnings.append(
            "Commas are both separator and decimal mark, so cells were read in pairs."
        )
        layout, rows = layout._replace(width=len(layout.header)), map(_paired, rows)
    names = list(map(letters, layout.header))
    if {"reading", "unit"} <= set(names) and not (hints.current or hints.power):
        return _keithley(layout, rows, names)
    if names == _OTII_HEADER and (channel := _OTII_NAME.search(path.name)):
        return _otii(path, channel, (layout, rows), hints)
    return layout, rows


def _paired(row: Row) -> Row:
    """A row with an odd cell comes out too short, and is then left out."""
    return [] if len(row) % 2 else [f"{a},{b}" for a, b in zip(row[::2], row[1::2], strict=True)]


def _has_split_numbers(layout: Layout, sample: list[Row]) -> bool:
    """Monsoon's PowerTool, where the comma is decimal. Each column has a fixed count of places."""
    if layout.separator != "," or layout.width != 2 * len(layout.header):
        return False
    rows = [row for row in sample[:-1] or sample if len(row) == layout.width]  # the last may be cut
    places = {tuple(map(len, row[1::2])) for row in rows}
    pairs = (cell.strip() for row in rows for cell in _paired(row))
    return len(places) == 1 and all(map(_WHOLE_AND_FRACTION.fullmatch, pairs))


def _keithley(layout: Layout, rows: Iterator[Row], names: list[str]) -> Table:
    """A Keithley's buffer has each reading's unit in a column, and its times in seconds."""
    reading, unit = names.index("reading"), names.index("unit")
    titles = {"reading": "Reading: current (A)", "relativetime": "Relative Time (s)"}
    header = [titles.get(name, title) for name, title in zip(names, layout.header, strict=True)]

    def checked(row: Row) -> Row:
        if len(row) > max(reading, unit) and letters(row[unit]) not in ("ampdc", "a", "adc"):
            row[reading] += f" in {row[unit]}"  # which no reader takes for a number
        return row

    return layout._replace(header=header), map(checked, rows)


def _otii(path: Path, channel: re.Match[str], found: Table, hints: Hints) -> Table:
    """Qoitech's Otii saves each channel in a file that is named for it, in SI units."""
    layout, rows = found
    quantity = channel[0].lower()

    def beside(other: str) -> Path:
        word = other.capitalize() if channel[0].istitle() else other
        return path.with_name(path.name[: channel.start()] + word + path.name[channel.end() :])

    if quantity == "voltage":
        raise ContentError(f"it has only the voltage; import {beside('current').name!r}, beside it")
    header = ["Timestamp (s)", f"Value: {quantity} ({'A' if quantity == 'current' else 'W'})"]
    if hints.volts or not beside("voltage").is_file():
        return layout._replace(header=header), rows
    header.append("voltage of the file beside it (V)")
    joined = _with_voltage(rows, _series(beside("voltage"), hints), hints)
    return layout._replace(header=header, width=3), joined


def _numbers(rows: list[Row], place: int, quantity: str, unit: str, hints: Hints) -> Floats:
    cells = [row[place] if len(row) == 2 else "" for row in rows]
    return Numbers(quantity, unit, hints.decimal, "," if "," in "".join(cells) else ".").read(cells)


def _series(path: Path, hints: Hints) -> Iterator[Floats]:
    """Chunks of times and volts, as two rows."""
    layout, source = table.read(
        path, lambda row: 2 * ([*map(letters, row)] == _OTII_HEADER), lambda _: False
    )
    if not layout.header:
        raise ContentError(f"{path.name!r} has no Timestamp and Value; mend it, or give --volts")
    while rows := [row for _, row in islice(source, _CHUNK_ROWS)]:
        chunk = np.stack(
            [_numbers(rows, 0, "time", "s", hints), _numbers(rows, 1, "voltage", "V", hints)]
        )
        yield chunk[:, np.isfinite(chunk).all(axis=0)]


def _with_voltage(rows: Iterator[Row], series: Iterator[Floats], hints: Hints) -> Iterator[Row]:
    """Interpolated. A row gets none if it lies over one step beyond the voltage's file."""
    known: Floats = np.empty((2, 0))
    while chunk := list(islice(rows, _CHUNK_ROWS)):
        times = _numbers(chunk, 0, "time", "s", hints)
        latest = np.nanmax(times, initial=-np.inf)
        while (known.shape[1] < 2 or known[0, -1] < latest) and (
            more := next(series, None)
        ) is not None:
            known = np.hstack([known, more])
        if known.shape[1] < 2 or (np.diff(known[0]) < 0).any():
            raise ContentError(
                "its voltage's file is empty or out of order; mend it, or give --volts"
            )
        step = np.median(np.diff(known[0]))
        covered = (times >= known[0, 0] - step) & (times <= known[0, -1] + step)
        for row, volts, has in zip(chunk, np.interp(times, *known), covered, strict=True):
            yield [*row, f"{volts * 1e9:.0f}e-9" if has else ""]  # with neither decimal mark
        known = known[:, max(np.searchsorted(known[0], latest) - 2, 0) :]
