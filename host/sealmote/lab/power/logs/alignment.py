"""Places a log's times on the observer's clock."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np

from ....home.folder import Home
from ....store import database, experiments
from ....support.errors import ContentError, UserError
from .log import Chunks

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_QUARTER_US = 900_000_000  # clocks change on a quarter of an hour


@dataclass(frozen=True)
class Alignment:
    zone: tzinfo | None = None
    start_at: int | None = None  # of the first sample
    offset_us: int = 0


def from_options(
    home: Home,
    zone_name: str | None,
    start: str | None,
    run: int | None,
    experiment: str | None,
    offset_s: float | None,
) -> Alignment:
    if sum(each is not None for each in (start, run, experiment)) > 1:
        raise UserError("give only one of --start, --run and --experiment")
    zone = _zone(zone_name) if zone_name else None
    start_at = None
    if start is not None:
        start_at = _start(start, zone)
    elif (wanted := experiment if run is None else run) is not None:
        start_at = _started_at(home, wanted)
    return Alignment(zone, start_at, round((offset_s or 0) * 1e6))


def in_utc(chunks: Chunks, zone: tzinfo) -> Chunks:
    """In the hour that comes twice, the second time begins where the log's clock goes back."""
    latest_us, second_time, undecided = None, False, None
    for chunk in chunks:
        at = chunk.at.copy()
        quarters = chunk.at // _QUARTER_US
        firsts = np.flatnonzero(np.append(True, np.diff(quarters) != 0)).tolist()
        for first, end in zip(firsts, [*firsts[1:], len(at)], strict=True):
            wall = _EPOCH + int(at[first]) * _MICROSECOND
            earlier, later = _offsets(wall, zone)
            if earlier < later:
                raise ContentError(_unclear(wall, zone))
            if earlier == later:
                second_time = False
            elif latest_us is None:
                undecided = wall
            elif at[first] < latest_us - _QUARTER_US:
                second_time, undecided = True, None
            latest_us = int(at[end - 1])
            at[first:end] -= (later if second_time else earlier) // _MICROSECOND
        yield chunk._replace(at=at)
    if undecided:
        raise ContentError(_unclear(undecided, zone))


def _offsets(wall: datetime, zone: tzinfo) -> tuple[timedelta, timedelta]:
    earlier, later = (zone.utcoffset(wall.replace(fold=fold)) or timedelta() for fold in (0, 1))
    return earlier, later


def _unclear(wall: datetime, zone: tzinfo) -> str:
    earlier, later = _offsets(wall, zone)
    offsets = (wall.replace(tzinfo=zone, fold=fold).strftime("%z") for fold in (0, 1))
    return (
        f"{wall:%Y-%m-%d %H:%M} {'came twice' if earlier > later else 'was skipped'} in {zone},"
        f" as the clocks changed; give {' or '.join(f'--zone={each}' for each in offsets)}"
    )


def _zone(name: str) -> tzinfo:
    try:
        if re.fullmatch(r"[+-]\d\d(:?\d\d)?", name):
            return datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo or UTC
        return UTC if name.upper() in ("UTC", "Z") else ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise UserError(
            f"no time zone is called {name!r}; give --zone as Europe/Berlin, UTC or +01:00"
        ) from None


def _start(text: str, zone: tzinfo | None) -> int:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or not 1970 < moment.year < 2097:
        raise UserError(f"--start {text} is not a time; write it as 2026-03-02T09:15:00+01:00")
    if not moment.tzinfo:
        if not zone:
            raise UserError(f"--start {text} has no zone; end it with Z or +01:00, or give --zone")
        if len(set(_offsets(moment, zone))) > 1:
            raise UserError(_unclear(moment, zone))
        moment = moment.replace(tzinfo=zone)
    return (moment - _EPOCH.replace(tzinfo=UTC)) // _MICROSECOND


def _started_at(home: Home, wanted: int | str) -> int:
    """Of a run, by its number, or of an experiment, by its name."""
    with database.reading(home.store_file) as db:
        if isinstance(wanted, int):
            kind, starts = "run", {str(n): at for n, at in experiments.run_starts(db).items()}
        else:
            begun = experiments.by_name(db)
            kind, starts = "experiment", {name: each.started_at for name, each in begun.items()}
    if str(wanted) not in starts:
        latest = ", ".join(list(starts)[-5:]) or "none"
        raise UserError(f"this home has no {kind} {wanted}; its latest are: {latest}")
    return starts[str(wanted)]
