"""The Shizuku protocol's bytes. A frame is A5, a u32 length, the payload, its XOR, and 5A."""

import struct
from functools import reduce
from operator import xor
from typing import NamedTuple

STOP = 0x07
START = 0x09  # takes the period, as u32 milliseconds

_HEAD = struct.Struct("<BI")
_FIRST, _LAST = 0xA5, 0x5A
# A report is thought to have 36 bytes. A low bound keeps a damaged length from holding up the rest.
_PAYLOAD_SIZES = range(4, 257)
_LEAST_REPORT = 20
# An XOR misses two errors in one column. These are well past what USB can carry.
_MOST_VOLTS, _MOST_AMPS = 60, 20


class Report(NamedTuple):
    meter_us: int
    volts: float
    amps: float


def request(command: int, request_id: int, arguments: bytes = b"") -> bytes:
    payload = bytes([1, command, request_id, 0]) + arguments
    return _HEAD.pack(_FIRST, len(payload)) + payload + bytes([reduce(xor, payload), _LAST])


def split(stream: bytes) -> tuple[list[bytes], bytes]:
    """The payloads of the sound frames, and the end that may be the start of another."""
    payloads: list[bytes] = []
    at = 0
    while (at := stream.find(_FIRST, at)) >= 0:
        if len(stream) < at + _HEAD.size:
            return payloads, stream[at:]
        size = _HEAD.unpack_from(stream, at)[1]
        if size in _PAYLOAD_SIZES:
            end = at + _HEAD.size + size
            if len(stream) < end + 2:
                return payloads, stream[at:]
            payload = stream[end - size : end]
            if stream[end + 1] == _LAST and stream[end] == reduce(xor, payload):
                payloads.append(payload)
                at = end + 1
        at += 1
    return payloads, b""


def acknowledges(payload: bytes, request_id: int) -> bool:
    return payload[2:] == bytes([request_id, 0x80])


def report(payload: bytes, request_id: int) -> Report | None:
    """None unless it is a believable report for that start request."""
    if len(payload) < _LEAST_REPORT or payload[:4] != bytes([4, 0, request_id, 0]):
        return None
    volts, amps = struct.unpack_from("<ff", payload, 4)
    meter_us = int.from_bytes(payload[-8:], "little")
    believable = abs(volts) <= _MOST_VOLTS and abs(amps) <= _MOST_AMPS and meter_us < 2**60
    return Report(meter_us, volts, amps) if believable else None
