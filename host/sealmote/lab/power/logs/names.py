"""What a column's name says about its quantity and its unit."""

import re
from typing import NamedTuple

from ....support.user_csv.cells import plain

# In seconds, volts, amperes and watts
UNITS = {
    "time": {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0},
    "voltage": {"V": 1.0, "mV": 1e-3, "uV": 1e-6},
    "current": {"A": 1.0, "mA": 1e-3, "uA": 1e-6, "nA": 1e-9},
    "power": {"W": 1.0, "mW": 1e-3, "uW": 1e-6},
}
_SPELLED = {
    "s": "sec|second|sekunden",
    "V": "volt",
    "A": "amp|ampere",
    "W": "watt",
}
_SPELLINGS = {unit.lower(): unit for units in UNITS.values() for unit in units} | {
    f"{prefix}{word}{plural}": short + unit
    for unit, words in _SPELLED.items()
    for word in words.split("|")
    for prefix, short in (("", ""), ("m", "m"), ("milli", "m"), ("u", "u"), ("micro", "u"))
    for plural in ("", "s")
}
_SPELLINGS |= {"millis": "ms", "micros": "us", "minutes": "min", "hours": "h"}
_WORDS = {
    "time": "timestamp|datetime|time|elapsed|epoch|unix|uptime|date|datum|zeit|zeitstempel|uhrzeit"
    "|temps|tiempo|tempo|时间|ts|t",
    "voltage": "voltage|vbus|vin|spannung|tension|tensione|voltaje|电压|u",
    "current": "current|curr|ibus|strom|courant|corriente|corrente|电流|i",
    "power": "power|pbus|leistung|puissance|potencia|功率|p",
}
_FILLERS = {"in", "bus", "usb", "utc", "gmt", "local", "iso", "stamp", "hh", "mm", "ss"}
_OTHER_SIGNALS = re.compile(r"d[+pnm]?|cc\d?|shunt|vshunt|data|dataline|interval|delta|dt|period")
_EXTREMES = {"max", "maximum", "minimum", "peak"}  # of a period, whose mean gives the energy
_MULTIPLIER = re.compile(r"[(\[/]\s*[x*\u00d7]?\s*\d|[x*\u00d7]\s*10")  # as in "(0.1 mA)"


class Meaning(NamedTuple):
    rank: int  # 3 names only this quantity, 2 says more, 1 has just its unit, 0 is another one
    unit: str | None
    bare: bool  # it has nothing that might be a unit which we do not know


def unit_of(text: str, quantity: str) -> str | None:
    unit = _SPELLINGS.get(plain(text))
    return unit if unit in UNITS[quantity] else None


def words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})", " ", name)  # as in busVoltage
    spaced = re.sub(r"\b(bus|usb)(?=voltage|current|power)", r"\1 ", plain(spaced))
    return re.findall(r"[^\s_()\[\]{}/,.:;#*'\"-]+", spaced)


def meaning(name: str, quantity: str) -> Meaning:
    named, units, others = False, [], []
    for word in words(name):
        known = re.fullmatch(rf"({_WORDS[quantity]})\d?", word)
        glued = re.fullmatch(rf"({_WORDS[quantity]})(.+)", word)  # as in currentmA
        if unit := unit_of(word, quantity):
            units.append(unit)
        elif known:
            named = True
        elif glued and len(glued[1]) > 3 and (unit := unit_of(glued[2], quantity)):
            named = True
            units.append(unit)
        elif word not in _FILLERS:
            others.append(word)
    foreign = any(_OTHER_SIGNALS.fullmatch(word) or word in _SPELLINGS for word in others)
    if foreign or _EXTREMES & set(others) or not (named or units):
        return Meaning(0, units[-1] if units else None, not others and not units)
    rank = 3 if not others else 2 if named else 1
    # In "Current A (?A)" and "Current (milli A)", the A is not the unit.
    doubtful = _MULTIPLIER.search(name) or {"m", "u", "milli", "micro"} & set(others)
    unknown = others and others[-1] == words(name)[-1] and name.rstrip().endswith((")", "]"))
    stated = (
        units[-1] if units and not doubtful and not (unknown and others[-1][1:] == "a") else None
    )
    return Meaning(rank, stated, not others and not units)
