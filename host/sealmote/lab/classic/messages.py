"""Reads a classic message, and the reading inside it."""

import json
import time
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from sealnode.classic import wire
from sealnode.protocol.frames import Rejected

LONGEST_BYTES = 4096
_IV_BYTES = 16
_FIRST_REAL_YEAR = 2020  # a clock that was never set counts from 1970 or 2000
_LARGEST = 2**31
_SCALES = {"temperature": 100, "humidity": 1000, "pressure": 1000}


class Message(NamedTuple):
    ciphertext: bytes
    iv: bytes
    key_us: int | None
    cipher_us: int | None
    local_us: int | None  # the node's time of day, as if it were UTC


class Opened(NamedTuple):
    values: tuple[int | None, ...]  # 0.01 degC, 0.001 %RH, 0.1 Pa
    decrypt_us: int


def parse(body: bytes) -> Message:
    if len(body) > LONGEST_BYTES:
        raise Rejected("oversized")
    try:
        fields = json.loads(body)
        message = Message(
            bytes.fromhex(fields["cipher"]),
            bytes.fromhex(fields["iv"]),
            _delay(fields["key_delay"]),
            _delay(fields["cipher_delay"]),
            _time(fields["time"]),
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Rejected("malformed") from None
    if len(message.iv) != _IV_BYTES:
        raise Rejected("malformed")
    return message


def decrypt(message: Message, cipher: str, secret: bytes) -> Opened | None:
    """None for the wrong key. With no tag, all that shows it is that no reading comes out."""
    function, key = wire.stream(cipher, secret)
    began_ns = time.perf_counter_ns()
    plaintext = function(key, message.iv, message.ciphertext)
    decrypt_us = (time.perf_counter_ns() - began_ns) // 1000
    try:
        reading = json.loads(plaintext.rstrip(b"\0").decode("ascii"))
        values = tuple(_scaled(reading[name], scale) for name, scale in _SCALES.items())
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return Opened(values, decrypt_us)


def _scaled(value: Any, scale: int) -> int | None:
    """A failed sensor gives null or NaN."""
    if value is None:
        return None
    if type(value) not in (int, float):
        raise TypeError
    scaled: float = value * scale
    return round(scaled) if abs(scaled) < _LARGEST else None


def _delay(value: Any) -> int | None:
    delay = _scaled(value, 1)
    return None if delay is None or delay < 0 else delay


def _time(text: str) -> int | None:
    local = datetime.strptime(text, "%Y-%m-%d %H:%M:%S.%f").replace(tzinfo=UTC)
    if local.year < _FIRST_REAL_YEAR:
        return None
    return (local - datetime.fromtimestamp(0, UTC)) // timedelta(microseconds=1)
