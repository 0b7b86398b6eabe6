"""Reads times that are written with colons, as microseconds, or NaN if one cannot be read."""

import math
import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from ....support.errors import ContentError
from .log import Clock

_DATED = re.compile(
    r"(?:[a-z]{3,9},? )??(?P<a>\d{1,4}|[a-z]{3,9})(?P<mark>[-/. ]) ?(?P<b>\d\d?|[a-z]{3,9})"
    r"[-/., ] ?(?P<c>\d{1,4})[t_, ]+(?P<time>\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?)\s*(?P<half>[ap]m)?"
    r"\s*(?P<zone>z|utc|gmt)?(?P<offset>[+-]\d\d(?::?\d\d)?)?"
)
_UNDATED = re.compile(
    r"(?:(?P<days>\d{1,4})(?: days?,? |d ?|\.))?(?:(?P<h>\d{1,5}):)?(?P<m>\d{1,5}):"
    r"(?P<s>[0-5]?\d(?:[.,]\d+)?)\s*(?P<half>[ap]m)?"
)
_EPOCHS = {"local": datetime(1970, 1, 1), "instant": datetime(1970, 1, 1, tzinfo=UTC)}
_MICROSECOND = timedelta(microseconds=1)


def is_dated(cells: list[str]) -> bool:
    return sum(bool(_DATED.fullmatch(cell.strip().lower())) for cell in cells) * 2 > len(cells)


class Dates:
    def __init__(self, sample: list[str], day_first: bool | None) -> None:
        dates = [each for cell in sample if (each := _DATED.fullmatch(cell.strip().lower()))]
        zoned = sum(bool(each["zone"] or each["offset"]) for each in dates) * 2 > len(dates)
        self.clock: Clock = "instant" if zoned else "local"
        self.form = "dates and times" + (" with a zone" if zoned else "")
        numeric = [each for each in dates if len(each["a"]) < 3 and each["b"].isdigit()]
        if numeric:
            day_first = _is_day_first(numeric) if day_first is None else day_first
            self.form += ", day first" if day_first else ", month first"
        self._day_first = day_first

    def read(self, cell: str) -> float:
        try:
            try:
                moment = datetime.fromisoformat(cell)
            except ValueError:
                moment = datetime.fromisoformat(self._as_iso(cell))
            # A spreadsheet writes midnight as the date alone, but so does a row that is cut short.
            return (moment - _EPOCHS[self.clock]) / _MICROSECOND if ":" in cell else math.nan
        except (ValueError, TypeError):  # TypeError: only some rows have a zone
            return math.nan

    def _as_iso(self, cell: str) -> str:
        parts = _DATED.fullmatch(cell.strip().lower())
        if not parts:
            raise ValueError(cell)
        hour, _, rest = parts["time"].partition(":")
        zone = parts["offset"] or ("Z" if parts["zone"] else "")
        day = _date(*parts.group("a", "b", "c"), self._day_first)
        return f"{day}T{_hour(int(hour), parts['half']):02}:{rest}{zone}"


@lru_cache(maxsize=8)  # rows share their dates
def _date(first: str, second: str, last: str, day_first: bool | None) -> date:
    """Not by dateutil, which swaps a day and a month that do not fit, and reads UTC+1 as UTC-1."""
    if len(first) == 4 and first.isdigit():
        year, month, day = first, second, last
    elif second.isalpha() or (first.isdigit() and day_first):
        day, month, year = first, second, last
    elif first.isalpha() or day_first is not None:
        month, day, year = first, second, last
    else:
        raise ValueError("the order of day and month is unknown")
    form = f"{'%y' if len(year) == 2 else '%Y'} {'%m' if month.isdigit() else '%b'} %d"
    return datetime.strptime(f"{year} {month[:3]} {day}", form).date()


class Durations:
    """Elapsed time, or the time of day. Either may start again at a day's or an hour's end."""

    def __init__(self, sample: list[str], unit: str | None) -> None:
        times = [each for cell in sample if (each := _UNDATED.fullmatch(cell.strip().lower()))]
        has_hours = any(each["h"] for each in times)
        self._ends_in_minutes = unit in ("min", "h") and not has_hours
        if times and not has_hours and not unit and all(each["s"].isdigit() for each in times):
            raise ContentError(
                f"the time {times[0][0]} may end in minutes or seconds; give --time min or --time s"
            )
        self.form = "h:mm:ss" if has_hours else "h:mm" if self._ends_in_minutes else "mm:ss"
        self._has_hours = has_hours
        self._turn_s = 3600 if self.form == "mm:ss" else 86_400
        self._turns = 0
        self._last_s = 0.0

    def read(self, cell: str) -> float:
        parts = _UNDATED.fullmatch(cell.strip().lower())
        if not parts or bool(parts["h"]) != self._has_hours:
            return math.nan
        hours, minutes, last = int(parts["h"] or 0), int(parts["m"]), parts["s"].replace(",", ".")
        seconds = minutes * 60 + float(last)
        if self._ends_in_minutes:
            hours, seconds = minutes, float(last) * 60
        seconds += int(parts["days"] or 0) * 86_400 + _hour(hours, parts["half"]) * 3600
        self._turns += self._turn_s / 2 < self._last_s - seconds < self._turn_s
        self._last_s = seconds
        return (seconds + self._turns * self._turn_s) * 1e6


def _hour(hour: int, half: str | None) -> int:
    return hour % 12 + 12 * (half == "pm") if half else hour


def _is_day_first(dates: list[re.Match[str]]) -> bool:
    day_first = any(int(each["a"]) > 12 for each in dates)
    month_first = any(int(each["b"]) > 12 for each in dates)
    if day_first != month_first:
        return day_first
    if dates[0]["mark"] == "." and not month_first:  # no country puts the month first with dots
        return True
    raise ContentError(
        f"{dates[0][0]} may have the day or the month first; give --dates dmy or --dates mdy"
    )
