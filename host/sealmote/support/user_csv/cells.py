"""The text of one cell: a name or a number."""

import re
import unicodedata

_VALUE = re.compile(
    r"[+\u2212-]?[.,]?\d(\d|[.,:/'TZeE+-](?=[\d+-])|\s(?=\d+:|\d{3}))*\s?[a-zA-Z%°\u00b5\u03bc]{0,3}"
)
_WITH_UNIT = re.compile(r"(.*\d)\s*((?:[^\W\d]|[%°])+)")
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{grouping}\s'\u2019]\d{{3}})+)"
        rf"([{mark}]\d*)?(e[+-]?\d{{1,3}})?"
    )
    for mark, grouping in (".,", ",.")
}


def plain(text: str) -> str:
    """In lower case, with no accents, u for micro, and a hyphen for minus."""
    text = unicodedata.normalize("NFKD", text.strip()).replace("\u03bc", "u").replace("\u2212", "-")
    return "".join(each for each in text if not unicodedata.combining(each)).lower()


def letters(*cells: str) -> str:
    """Spells "Temperature (°C)", "temperatureC" and "temperature_c" alike."""
    return re.sub(r"[^a-z0-9\u0370-\uffef]", "", "".join(cells).lower().replace("%", "pct"))


def looks_like_value(cell: str) -> bool:
    """A number or a time, in any spelling."""
    return len(cell) < 50 and bool(_VALUE.fullmatch(cell.strip()))


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of "71 mA", both plain. The unit may be empty."""
    text = plain(cell)
    match = _WITH_UNIT.fullmatch(text)
    return (match[1], match[2]) if match else (text, "")


def as_literal(number: str, decimal_mark: str) -> str | None:
    """A plain number as Python writes it, or None if it is not one under this mark."""
    if not _NUMBER[decimal_mark].fullmatch(number):
        return None
    return re.sub(rf"[^\de{decimal_mark}+-]", "", number).replace(",", ".")
