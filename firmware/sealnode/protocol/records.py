"""The type-length-value records that make up every plaintext."""

import struct

from sealnode import const
from sealnode.protocol.frames import Rejected

if False:
    from typing import Any

PADDING = const(0x00)  # anywhere, and as often as needed
# In HELLO
SESSION = const(0x01)
SESSION_FIELDS = ">IBB"  # boot, transport, agreement
# Types 03 and 04 are for lab nodes, and are in trial_records.py.
# Types 05, 06, 17 to 1B and 22 are for apps, and are in values.py.
# In WELCOME
WANT_ABOUT = const(0x02)
# In DATA
READINGS = const(0x10)  # the first one's sequence number, then the readings
READINGS_AGAIN = const(0x11)  # the same, when the first has been sent before
KEY_TIMES = const(0x12)
KEY_TIMES_FIELDS = ">II"  # us on the curve, us in the whole handshake
EXCHANGE_TIMES = const(0x13)
EXCHANGE_TIMES_FIELDS = ">BBIIH"  # low bytes of session and counter; sent at, round, sealing us
ABOUT = const(0x14)  # a JSON object
HEALTH = const(0x15)
HEALTH_FIELDS = ">IIHIb"  # taken, dropped, held, free heap bytes, signal dBm
# An ESP32 adds the system's free bytes, as ">I".
STARTED = const(0x16)  # why this boot began, as text
INSTALLED = const(0x1C)  # 1 while it is on trial, then the mark that the home gave what it runs
PROGRESS = const(0x1D)  # of an update, like UPDATE below. Their fields are in update/fields.py
# In ACK
UPDATE = const(0x23)
STORED = const(0x20)
STORED_FIELDS = ">IB"  # first sequence number, count
CELL = const(0x21)  # only to a lab node, and only when sealed; an id of 0 ends the present one

# A reading is its age in ms (4 bytes), then its values. Pressure has 24 bits.
VALUES = ">hHBH"  # 0.01 degC, 0.002 %RH, 0.1 Pa
VALUES_BYTES = const(7)
READING_BYTES = const(11)
NO_TEMPERATURE = const(-0x8000)  # an unsigned field is missing when all its bits are set


def pack(kind: int, value: bytes) -> bytes:
    return bytes((kind, len(value))) + value


def split(plaintext: bytes) -> "dict[int, bytes]":
    """The value of each type. A reader looks up the types that it knows, and so skips the rest."""
    records = {}
    at, length = 0, len(plaintext)
    while at < length:
        start = at + 2
        if start > length or (end := start + plaintext[at + 1]) > length:
            raise Rejected("malformed")
        records[plaintext[at]] = plaintext[start:end]
        at = end
    return records


def fields(layout: str, value: bytes) -> "tuple[Any, ...]":
    """A later version may add fields at a record's end, so a longer value is accepted."""
    if len(value) < struct.calcsize(layout):
        raise Rejected("malformed")
    return struct.unpack_from(layout, value)


def padding(length: int) -> bytes:
    """No record has just one byte, so that length gives two."""
    made = b""
    while length > 0:
        size = 128 if length > 257 else max(length, 2)
        made += pack(PADDING, bytes(size - 2))
        length -= size
    return made
