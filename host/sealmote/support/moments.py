"""Reads a moment as a person types it."""

import re
from datetime import UTC, datetime, timedelta

from .clocks import wall_clock_us

_UNITS_S = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


def moment_us(text: str) -> int:
    """Of an ISO time, which is local if it has no zone, or of an age. Raises ValueError."""
    age = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([a-z]+)", text.strip().lower())
    if age and age[2] in _UNITS_S:
        return wall_clock_us() - round(float(age[1]) * _UNITS_S[age[2]] * 1e6)
    moment = datetime.fromisoformat(text.strip().upper()).astimezone()
    return (moment - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)
