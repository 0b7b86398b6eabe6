"""RDTech UM24C, UM25C and UM34C, over Bluetooth serial.

The one library, pyummeter, takes damaged replies for good ones.
"""

import struct
from functools import reduce
from operator import xor
from typing import NamedTuple

from ..meter import MeterError, Model, SerialLink
from .serial_polling import BadReply, PolledMeter, Reading

_PERIOD_S = 0.5  # the meter drops requests that come faster
_REPLY_SIZE = 130
_HEAD = struct.Struct(">HHHI")  # model, volts, amps, milliwatts
_UM34C_SUMMED = (
    *(1, 3, 7, 9, 15, 17, 19, 23, 31, 39, 41, 45, 49, 53, 55, 57),
    *(59, 63, 67, 69, 73, 79, 83, 89, 97, 99, 109, 111, 113, 119, 121, 127),
)


class _Kind(NamedTuple):
    name: str
    step_v: float
    step_a: float


_KINDS = {
    0x0963: _Kind("um24c", 0.01, 0.001),
    0x09C9: _Kind("um25c", 0.001, 0.0001),
    0x0D4C: _Kind("um34c", 0.01, 0.001),
}
MODELS = tuple(
    Model(kind.name, f"RDTech {kind.name.upper()}", _PERIOD_S, kind.step_a, SerialLink(9600))
    for kind in _KINDS.values()
)


def decode(reply: bytes, model: Model) -> Reading:
    if len(reply) != _REPLY_SIZE:
        raise BadReply("a reply of the wrong size")
    code, volts, amps, milliwatts = _HEAD.unpack_from(reply)
    kind = _KINDS.get(code)
    if kind is None or not _ends_rightly(reply, kind):
        raise BadReply("a damaged reply")
    if kind.name != model.name:
        raise MeterError(f"this meter is not a {model.name}: name it as {kind.name}")
    volts, amps = volts * kind.step_v, amps * kind.step_a
    # No model's checksum covers the current, so the meter's own product has to vouch for it.
    rounding_w = (volts + kind.step_v) * kind.step_a + amps * kind.step_v + 0.001
    if abs(volts * amps - milliwatts / 1000) > rounding_w:
        raise BadReply("a power that is not its voltage times its current")
    return Reading(volts, amps)


def _ends_rightly(reply: bytes, kind: _Kind) -> bool:
    if kind.name == "um34c":
        return reply[-1] == reduce(xor, (reply[offset] for offset in _UM34C_SUMMED))
    return reply.endswith(b"\xff\xf1")


class Um(PolledMeter):
    request, reply_bytes = b"\xf0", _REPLY_SIZE

    def _decode(self, reply: bytes) -> Reading:
        return decode(reply, self.model)


start = Um
