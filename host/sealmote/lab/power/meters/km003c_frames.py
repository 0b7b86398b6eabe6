"""The KM003C's request for one reading, and its reply.

The reply has no checksum beyond USB's own, so its type, id, length and range are checked.
"""

import struct

REPLY_BYTES = 52
_REPLY = struct.Struct("<BB2x4sii36x")  # type, id, attribute, µV, µA
_PUT_DATA = 0x41
_ADC_ALONE = bytes.fromhex("0100000b")  # attribute 1, nothing after it, 44 bytes
_MOST_VOLTS, _MOST_AMPS = 100, 20  # well past anything USB carries: 48 V and 5 A


def request(number: int) -> bytes:
    return bytes([0x0C, number, 0x02, 0x00])


def decode(reply: bytes, number: int) -> tuple[float, float] | None:
    """Volts and signed amperes, or None unless this answers request `number`."""
    if len(reply) != REPLY_BYTES:
        return None
    kind, answered, attribute, microvolts, microamps = _REPLY.unpack(reply)
    if (kind, answered, attribute) != (_PUT_DATA, number, _ADC_ALONE):
        return None
    volts, amps = microvolts / 1e6, microamps / 1e6
    return (volts, amps) if abs(volts) <= _MOST_VOLTS and abs(amps) <= _MOST_AMPS else None
