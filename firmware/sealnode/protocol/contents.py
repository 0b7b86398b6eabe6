"""Reads what a node put in a DATA frame. Only an observer imports this."""

import json
import struct

from sealnode.protocol import records
from sealnode.protocol.frames import Rejected

if False:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Part = TypeVar("Part")

    # Age in ms, 0.01 degC, 0.001 %RH, 0.1 Pa
    Reading = tuple[int | None, int | None, int | None, int | None]


def _or_none(value: int, missing: int) -> "int | None":
    return None if value == missing else value


def _reading(value: bytes, at: int) -> "Reading":
    (age_ms,) = struct.unpack_from(">I", value, at)
    centi_celsius, humidity_steps, pressure_high, pressure_low = struct.unpack_from(
        records.VALUES, value, at + 4
    )
    return (
        _or_none(age_ms, 0xFFFFFFFF),
        _or_none(centi_celsius, records.NO_TEMPERATURE),
        _or_none(2 * humidity_steps, 2 * 0xFFFF),
        _or_none(pressure_high << 16 | pressure_low, 0xFFFFFF),
    )


def _key_times(value: bytes) -> "tuple[int, int | None]":
    """Microseconds on the curve, and in the whole handshake."""
    key_us, whole_us = records.fields(records.KEY_TIMES_FIELDS, value)
    return key_us, _or_none(whole_us, 0xFFFFFFFF)


def _exchange_times(value: bytes) -> "tuple[int, int, int, int, int | None]":
    """Of an earlier frame: the low bytes of its session and counter, sent at, round, sealing."""
    times = records.fields(records.EXCHANGE_TIMES_FIELDS, value)
    return times[0], times[1], times[2], times[3], _or_none(times[4], 0xFFFF)


def _health(value: bytes) -> "tuple[int | None, ...]":
    """Taken, dropped, held, free heap in bytes, signal in dBm, and the system's free bytes."""
    taken, dropped, held, heap, signal = records.fields(records.HEALTH_FIELDS, value)
    more = value[struct.calcsize(records.HEALTH_FIELDS) :]
    system = _or_none(struct.unpack_from(">I", more)[0], 0xFFFFFFFF) if len(more) >= 4 else None
    return taken, dropped, held, _or_none(heap, 0xFFFFFFFF), _or_none(signal, -128), system


def _about(value: bytes) -> "dict[str, Any]":
    """Only what every reader of the store can take: printable text, integers and booleans."""
    try:
        about = json.loads(value.decode())
    except ValueError:
        raise Rejected("malformed")
    if not isinstance(about, dict) or not all(
        part.isprintable() if isinstance(part, str) else isinstance(part, int)
        for pair in about.items()
        for part in pair
    ):
        raise Rejected("malformed")
    return about


class Contents:
    """Each part that the frame lacks is None. Raises Rejected for readings that make no sense."""

    def __init__(self, plaintext: bytes) -> None:
        found = self.records = records.split(plaintext)

        self.resend = records.READINGS_AGAIN in found
        self.first = 0
        self.readings: list[Reading] = []
        value = found.get(records.READINGS_AGAIN if self.resend else records.READINGS)
        if value is not None:
            if len(value) <= 4 or (len(value) - 4) % records.READING_BYTES:
                raise Rejected("malformed")
            (self.first,) = struct.unpack_from(">I", value)
            self.readings = [
                _reading(value, at) for at in range(4, len(value), records.READING_BYTES)
            ]

        # A record that only describes or times the node is skipped, so that it holds up no reading.
        self.skipped = False
        self.key_times = self._optional(_key_times, found.get(records.KEY_TIMES))
        self.exchange_times = self._optional(_exchange_times, found.get(records.EXCHANGE_TIMES))
        self.about = self._optional(_about, found.get(records.ABOUT))
        health = self._optional(_health, found.get(records.HEALTH))
        self.health = health[:5] if health else None
        self.free_system_bytes = health[5] if health else None

        self.started: str | None = None
        if records.STARTED in found:
            self.started = "".join(chr(c) if 32 <= c < 127 else "?" for c in found[records.STARTED])

    def _optional(self, read: "Callable[[bytes], Part]", value: "bytes | None") -> "Part | None":
        try:
            return None if value is None else read(value)
        except Rejected:
            self.skipped = True
            return None
