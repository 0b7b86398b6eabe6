"""The records of a node that has an app, the rules for what it declares, and its values' bytes."""

from math import frexp, isfinite, ldexp
from struct import pack, unpack_from

from sealnode import const

if False:
    from typing import Any

    # Kind, name, unit, decimals, device class, low, high, step
    Declaration = tuple[Any, ...]

# In HELLO
APP = const(0x05)
APP_FIELDS = ">8sI"  # the start of the declarations' SHA-256, and the interval in ms
# In WELCOME. An observer that sends none stores no values.
APP_KNOWN = const(0x06)
APP_KNOWN_FIELDS = ">B4s"  # whether it has those declarations; the start of its faults' SHA-256
# In DATA
ROWS = const(0x17)  # the values of each of the frame's readings
DECLARATIONS = const(0x18)
DECLARATIONS_FIELDS = ">HH"  # where this part of their JSON begins, and the whole's length
FAULTS = const(0x19)  # lines of text
OUTCOME = const(0x1A)
OUTCOME_FIELDS = ">8sB"  # an order's id, and 1 if the app's function raised
POLL = const(0x1B)  # empty: the answer to a PROMPT
# In ACK
ORDER = const(0x22)
ORDER_FIELDS = ">8sIB"  # id, ms until it expires, the value's place; then the value

MOST_VALUES = const(16)
_NUMBER_BYTES = const(6)
_MISSING = const(-128)  # as a number's exponent
_SIGNIFICANT_DIGITS = 11 if 1 + 1e-12 > 1 else 6  # what this board's floats hold, or the record
_KINDS = ("sensor", "binary_sensor", "switch", "number", "button")
# The columns of the host's export. A test there holds this to them.
_TAKEN = (
    " node generation boot seq time temperature_c humidity_pct pressure_hpa profile transport"
    " agreement curve cipher runtime sensor backend firmware message readings resend node_key_us"
    " encrypt_us transport_us transport_bound_us observer_key_us decrypt_us round_trip_us hold_us"
    " handshake_us payload_bytes frame_bytes envelope_bytes ack_bytes ack_envelope_bytes"
    " handshake_bytes authenticated experiment cell block trial analysed sensor_fault dew_point_c"
    " sea_level_pressure_hpa "
)


def _is_word(text: object, longest: int) -> bool:
    return (
        isinstance(text, str)
        and 0 < len(text) <= longest
        and "a" <= text < "{"
        and not text.strip("abcdefghijklmnopqrstuvwxyz0123456789_")
    )


def objection(declaration: "Declaration", earlier: "list[Declaration]") -> "str | None":
    """Why it may not follow the `earlier` ones. Both ends hold to this."""
    kind, name, unit, decimals, device_class, low, high, step = declaration[:8]
    if kind not in _KINDS or not _is_word(name, 24):
        return "a name is 1 to 24 lower-case letters, digits and underscores, with a letter first"
    if " %s " % name in _TAKEN or name.endswith("_unit"):
        return "export has a column of that name; choose another"
    if any(other[1] == name for other in earlier):
        return "that name is declared already"
    if len(earlier) == MOST_VALUES:
        return "a node has at most 16 values"
    if unit is not None and not (
        isinstance(unit, str)
        and 0 < len(unit) <= 12
        and min(unit.encode()) >= 32
        and "\x7f" not in unit
    ):
        return "a unit is 1 to 12 printable characters"
    if decimals is not None and not (type(decimals) is int and 0 <= decimals <= 9):
        return "decimals is a whole number from 0 to 9"
    if device_class is not None and not _is_word(device_class, 40):
        return "device_class is one of Home Assistant's, such as voltage or door"
    if kind != "number":
        return None if low is high is step is None else "only a number has a range"
    if not (
        all(type(each) in (int, float) and abs(each) < 1e11 for each in (low, high, step))
        and low < high
        and step > 0
    ):
        return "low, high and step are numbers, with low under high and step above 0"
    return None


def width(kind: str) -> int:
    """The bytes that its value takes in a row."""
    return _NUMBER_BYTES if kind in ("sensor", "number") else 0 if kind == "button" else 1


def encode(kind: str, value: "Any", decimals: "int | None" = None) -> bytes:
    """Raises ValueError for what is not a number. None is a missing value."""
    if width(kind) < _NUMBER_BYTES:
        return (b"\xff" if value is None else b"\1" if value else b"\0")[: width(kind)]
    if value is None:
        return pack(">bIb", 0, 0, _MISSING)
    if not (isinstance(value, int) or (isinstance(value, float) and isfinite(value))):
        raise ValueError("%r is not a number" % (value,))
    digits, exponent = _in_decimal(value, decimals)
    if exponent > 127:
        raise ValueError("the number is too large")
    return pack(">bIb", digits >> 32, digits & 0xFFFFFFFF, exponent)


def _in_decimal(value: float, decimals: "int | None") -> "tuple[int, int]":
    """Digits and a power of ten. Only integers are used, so no float rounds it a second time."""
    if isinstance(value, int):
        above, below, decimals = int(value), 1, 0
    else:
        fraction, power = frexp(value)
        above, below = int(ldexp(fraction, 53)) << max(power, 0), 1 << 53 + max(-power, 0)
    if decimals is None:
        size = len(str(abs(above) * 10**20 // below)) - 20  # digits before the point
        decimals = max(_SIGNIFICANT_DIGITS - size, 0)
    above *= 10**decimals
    while abs(digits := (2 * above + below) // (2 * below)) >> 39:
        below *= 10
        decimals -= 1
    return digits, -decimals


def decode(kind: str, row: bytes, at: int = 0) -> "Any":
    """A number, 0 or 1, or None."""
    if width(kind) < _NUMBER_BYTES:
        return row[at] if width(kind) and row[at] < 2 else None
    high, low, exponent = unpack_from(">bIb", row, at)
    if exponent == _MISSING:
        return None
    digits = (high << 32) + low
    return digits if not exponent else float("%de%d" % (digits, exponent))
