"""The HID reports of FNIRSI meters: AA, a type, 61 bytes of body, and a CRC-8."""

import struct

REPORT_BYTES = 64
SAMPLES_PER_REPORT = 4
_START = 0xAA
_DATA = 0x04
_SAMPLE = struct.Struct("<II7x")  # then D+, D-, an unknown byte and the temperature
_STEPS_PER_UNIT = 100_000  # 10 µV and 10 µA

Readings = list[tuple[float, float]]  # volts and amperes


def crc8(data: bytes) -> int:
    crc = 0x42
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ (0x39 if crc & 0x80 else 0)) & 0xFF
    return crc


def report(kind: int, body: bytes = b"") -> bytes:
    checked = bytes([kind]) + body.ljust(REPORT_BYTES - 3, b"\0")
    return bytes([_START, *checked, crc8(checked)])


HELLO, START, KEEP_ALIVE = report(0x81), report(0x82), report(0x83)


class Decoder:
    """Finds the data reports in a stream, however it is cut."""

    def __init__(self) -> None:
        self._buffer = b""
        self._skipped = 0

    def feed(self, data: bytes) -> list[Readings | None]:
        """None stands for a report that was spoilt."""
        found: list[Readings | None] = []
        buffer, at = self._buffer + data, 0
        while len(frame := buffer[at : at + REPORT_BYTES]) == REPORT_BYTES:
            if frame[0] != _START or crc8(frame[1:-1]) != frame[-1]:
                at += 1
                self._skipped += 1
                continue
            at += REPORT_BYTES
            found += [None] * round(self._skipped / REPORT_BYTES)
            self._skipped = 0
            if frame[1] == _DATA:
                steps = _SAMPLE.iter_unpack(frame[2 : 2 + SAMPLES_PER_REPORT * _SAMPLE.size])
                found.append([(v / _STEPS_PER_UNIT, a / _STEPS_PER_UNIT) for v, a in steps])
        self._buffer = buffer[at:]
        return found
