"""Settles, from a table's first rows, how each of its columns is read."""

import re
from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ....support.errors import ContentError
from ....support.user_csv.table import Layout
from ..samples import Floats
from . import names, numbers, times
from .header import Column, candidates, single
from .log import Findings, Hints

Rows = list[list[str]]
Pick = Callable[[list[str]], str]
Read = Callable[[Rows], Floats]

_EPOCH_S = (1e9, 4e9)  # 2001 to 2096
_SPREADSHEET_DAYS = (36_892, 71_590)  # the same years
_MOST_BARE = {"voltage": 60, "current": 10}  # above USB's 48 V and 5 A, it may be mV or mA


class Reader(NamedTuple):
    read: Read  # as written, with NaN for what cannot be read
    scale: float  # to microseconds, volts or amperes


class Columns:
    def __init__(self, layout: Layout, sample: Rows, hints: Hints, findings: Findings) -> None:
        self._layout, self._sample, self._hints, self._findings = layout, sample, hints, findings
        if not layout.header and not (hints.current or hints.power):
            raise ContentError(
                "no header names a time, a voltage or a current; if it is a power log, name its"
                " columns, as in --time 1:s --voltage 2:V --current 3:A"
            )
        quantities = ("time", "voltage", "current", "power")
        cells = (
            cell
            for quantity in quantities
            for column in candidates(layout, quantity, getattr(hints, quantity, None))
            for cell in self._cells(column)
            if ":" not in cell and not re.search(r"\d\.\d\d?\.\d", cell)
        )
        self._likely_mark = numbers.decimal_mark(cells)
        has_current = hints.current or candidates(layout, "current", None)
        self.is_power = bool(hints.power or (not has_current and candidates(layout, "power", None)))
        if self.is_power and not (hints.volts or candidates(layout, "voltage", hints.voltage)):
            findings.has_charge = False
        self.readers: list[Reader] = []  # of time, voltage, and current or power
        needs = []
        for settle in self._time, self._voltage, self._power if self.is_power else self._current:
            try:
                self.readers.append(settle())
            except ContentError as error:
                needs.append(str(error))
        if needs:
            raise ContentError(". Also, ".join(dict.fromkeys(needs)))

    def _time(self) -> Reader:
        if interval_s := self._hints.interval_s:
            self._findings.columns["time"] = f"a row every {interval_s:g} s, from --interval"
            return Reader(lambda rows: np.zeros(len(rows)), interval_s * 1e6)
        columns = candidates(self._layout, "time", self._hints.time)
        options: list[tuple[Column, Pick]] = [(each, itemgetter(each.place)) for each in columns]
        for column, pick in [*options, *self._date_beside_time(columns)]:
            cells = list(map(pick, self._sample))
            if times.is_dated(cells):
                dates = times.Dates(cells, self._hints.day_first)
                in_utc = dates.clock == "local" and re.search(
                    r"(?<![a-z])(utc|gmt)(?!\s*[a-z+-])", column.title.lower()
                )
                self._findings.clock = "instant" if in_utc else dates.clock
                form = dates.form + (", in UTC" if in_utc else "")
                self._findings.columns["time"] = f"{column.title}, as {form}"
                return _cell_by_cell(pick, dates.read)
        column = single(columns, "time", ", or give the time between rows with --interval S")
        cells = self._cells(column)
        if sum(":" in cell for cell in cells) * 2 > len(cells):
            clock = times.Durations(cells, column.unit)
            self._findings.columns["time"] = f"{column.title}, as {clock.form} with no date"
            return _cell_by_cell(itemgetter(column.place), clock.read)
        return self._counted_time(column)

    def _date_beside_time(self, columns: list[Column]) -> list[tuple[Column, Pick]]:
        def joined(date: Column, time: Column) -> tuple[Column, Pick]:
            both = date._replace(title=f"{date.title} and {time.title}")
            return both, lambda row: f"{row[date.place].strip()} {row[time.place].strip()}"

        return [joined(date, time) for date in columns[:4] for time in columns[:4] if date != time]

    def _counted_time(self, column: Column) -> Reader:
        unit, read = self._numbers(column, "time")
        values = _finite(read(self._sample))
        if not len(values):
            shown = self._cells(column)[0][:40]
            raise ContentError(
                f"{shown!r} in {column.title} is not a time that can be read; write times as"
                " 2026-03-02T09:15:00, or give --time COLUMN or --interval S"
            )
        middle, scales = np.median(values), names.UNITS["time"]
        for each in [unit] if unit else ["s", "ms", "us", "ns"]:
            if _EPOCH_S[0] <= middle * scales[each] < _EPOCH_S[1]:
                unit, self._findings.clock = each, "instant"
        if not unit and _SPREADSHEET_DAYS[0] <= middle < _SPREADSHEET_DAYS[1]:
            raise ContentError(
                f"{column.title} may hold a spreadsheet's day numbers; format it there as a date"
                " and time, or else give its unit, as in --time s"
            )
        if not unit:
            raise _no_unit(column, "time")
        since = "since 1970 (UTC)" if self._findings.clock == "instant" else "elapsed"
        self._findings.columns["time"] = f"{column.title}, in {unit} {since}"
        return Reader(read, scales[unit] * 1e6)

    def _voltage(self) -> Reader:
        if not self._findings.has_charge:
            return Reader(lambda rows: np.ones(len(rows)), 1)
        if volts := self._hints.volts:
            self._findings.columns["voltage"] = f"{volts:g} V throughout, from --volts"
            return Reader(lambda rows: np.ones(len(rows)), volts)
        columns = candidates(self._layout, "voltage", self._hints.voltage)
        column = single(columns, "voltage", ", or give the supply's voltage, as in --volts 3.3")
        unit, read = self._numbers(column, "voltage")
        why = ""
        if not unit and column.bare and _is_plausible(read(self._sample), "voltage"):
            unit, why = "V", " (no unit is stated; only volts fit its values)"
        return self._settled(column, "voltage", unit, read, why)

    def _power(self) -> Reader:
        column = single(candidates(self._layout, "power", self._hints.power), "power")
        return self._settled(column, "power", *self._numbers(column, "power"))

    def _current(self) -> Reader:
        columns = candidates(self._layout, "current", self._hints.current)
        column = single(columns, "current", ", or a power column with --power COLUMN:UNIT")
        unit, read = self._numbers(column, "current")
        if unit or not column.bare:
            return self._settled(column, "current", unit, read)
        values = read(self._sample)
        if not _finite(values).any():

            def only_zeros(rows: Rows) -> Floats:
                if _finite(zeros := read(rows)).any():
                    raise _no_unit(column, "current")
                return zeros

            return self._settled(column, "current", "A", only_zeros, " (it is 0 in any unit)")
        why = " (no unit is stated; this one agrees with the power column)"
        return self._settled(column, "current", self._unit_by_power(values), read, why)

    def _unit_by_power(self, current: Floats) -> str | None:
        powers = candidates(self._layout, "power", None)
        if len(powers) != 1:
            return None
        stated, read = self._numbers(powers[0], "power")
        try:
            voltage = self._voltage()
        except ContentError:  # which is told beside this column's need
            return None
        product = voltage.read(self._sample) * voltage.scale * current
        ratios = _finite(np.abs(read(self._sample) / product))
        if not len(ratios) or not (stated or powers[0].bare):
            return None
        amps = np.median(ratios) * names.UNITS["power"][stated or "W"]
        for unit, scale in names.UNITS["current"].items():
            if not 0.9 < amps / scale < 1.1:
                continue
            if stated:
                return unit
            if _is_plausible(current * scale, "current"):
                self._findings.warnings.append(
                    f"Neither current nor power has a unit, so {unit} and W are assumed."
                    " If that is wrong, import again with --current UNIT."
                )
                return unit
        return None

    def _numbers(self, column: Column, quantity: str) -> tuple[str | None, Read]:
        unit = column.unit or numbers.unit_in(self._cells(column), quantity)
        # Between commas, a point is decimal.
        pointed = self._layout.separator == "," and "," not in "".join(self._cells(column))
        likely = self._likely_mark or ("." if pointed else None)
        reader = numbers.Numbers(quantity, unit, self._hints.decimal, likely)
        return unit, lambda rows: reader.read([row[column.place] for row in rows])

    def _settled(
        self, column: Column, quantity: str, unit: str | None, read: Read, why: str = ""
    ) -> Reader:
        if not unit:
            raise _no_unit(column, quantity)
        if not "".join(self._cells(column)).strip():
            self._findings.empty_column = f"its {quantity}, {column.title}, is empty"
        comma = (self._hints.decimal or self._likely_mark) == ","
        marked = ", with a decimal comma" if comma and "," in "".join(self._cells(column)) else ""
        self._findings.columns[quantity] = f"{column.title}, in {unit}{marked}{why}"
        return Reader(read, names.UNITS[quantity][unit])

    def _cells(self, column: Column) -> list[str]:
        return [row[column.place] for row in self._sample]


def _cell_by_cell(pick: Pick, read_us: Callable[[str], float]) -> Reader:
    return Reader(lambda rows: np.array([read_us(pick(row)) for row in rows], float), 1)


def _finite(values: Floats) -> Floats:
    return values[np.isfinite(values)]


def _is_plausible(values: Floats, quantity: str) -> bool:
    known = np.abs(_finite(values))
    return not len(known) or bool(np.quantile(known, 0.99) <= _MOST_BARE[quantity])


def _no_unit(column: Column, quantity: str) -> ContentError:
    choices = " or ".join(f"--{quantity} {unit}" for unit in list(names.UNITS[quantity])[:3])
    return ContentError(f"{column.title} states no known unit of {quantity}; give {choices}")
