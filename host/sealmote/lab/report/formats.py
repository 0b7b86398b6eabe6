"""Numbers and text as a reader sees them. A missing value is the empty string."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime

MINUS = "\N{MINUS SIGN}"
TIMES = "\N{MULTIPLICATION SIGN}"
# What XML forbids, what would break a line, and what reverses the text around it
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def known(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def number(value: float | None, digits: int = 3) -> str:
    """At least this many significant digits. Only zero is shown as 0."""
    if (value := known(value)) is None:
        return ""
    size = abs(value)
    if size and not 1e-4 <= size < 1e12:
        text = f"{value:.{digits - 1}e}"
    elif size == int(size):
        text = f"{int(value):,}"
    else:
        text = f"{value:,.{max(0, digits - 1 - math.floor(math.log10(size)))}f}"
    return text.replace("-", MINUS)


def signed(value: float | None) -> str:
    return ("+" if value and value > 0 and known(value) else "") + number(value)


def percent(value: float | None) -> str:
    return "" if known(value) is None else number(value) + "%"


def duration(microseconds: float | None) -> str:
    if (value := known(microseconds)) is None:
        return ""
    for size, least, unit in ((36e8, 2, "h"), (6e7, 2, "min"), (1e6, 1, "s"), (1e3, 1, "ms")):
        if abs(value) >= size * least:
            return f"{number(value / size)} {unit}"
    return f"{number(value)} µs"


def quantity(value: float | None, unit: str) -> str:
    if (value := known(value)) is None:
        return ""
    size, prefix = 1.0, ""
    if 0 < abs(value) < 1:
        size, prefix = (1e-3, "m") if abs(value) >= 1e-3 else (1e-6, "µ")
    return f"{number(float(f'{value / size:.12g}'))} {prefix}{unit}"


def unbroken(text: str) -> str:
    """Keeps each number on one line with its unit and its margin."""
    return re.sub(r"(?<=\d) (?=(?:[µm]?[sWJ]|min|h|days|mAh|B|MHz)\b)| (?=±)|(?<=±) ", "\xa0", text)


def moment(microseconds: int | None) -> str:
    if microseconds is None:
        return ""
    return datetime.fromtimestamp(microseconds / 1e6, UTC).strftime("%Y-%m-%d %H:%M:%S UTC")


def extent(values: Sequence[float], show: Callable[[float], str]) -> str:
    """From the least to the most, or one of them if they look alike."""
    return " to ".join(dict.fromkeys(map(show, (min(values), max(values)))))


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
