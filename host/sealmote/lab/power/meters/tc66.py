"""RDTech TC66 and TC66C, over USB serial.

tc66-serial decodes. Its client is not used, because that opens the port itself, and returns a
reading whose checksums fail.
"""

from ..meter import MeterError, Model, SerialLink
from .serial_polling import BadReply, PolledMeter, Reading

# The vendor is GigaDevice, the maker of its chip, which is in radios and printers too.
_LINK = SerialLink(115200, 0x28E9, range(0x10000), "tc66")
MODELS = (Model("tc66", "RDTech TC66", 0.1, 10e-6, _LINK),)  # a reply takes up to 0.1 s
_REPLY_SIZE = 192


def decode(reply: bytes) -> Reading:
    try:
        import tc66_serial
    except ImportError:
        raise MeterError("the TC66 needs tc66-serial: install sealmote[power]") from None
    if len(reply) != _REPLY_SIZE:
        raise BadReply("a reply of the wrong size")
    try:
        fields = tc66_serial.parse(tc66_serial.decrypt(reply))
    except tc66_serial.Tc66ProtocolError:
        raise BadReply("a damaged reply") from None
    if not fields.is_valid:
        raise BadReply("a damaged reply")
    return Reading(fields.voltage, fields.current)


class Tc66(PolledMeter):
    request, reply_bytes = b"getva", _REPLY_SIZE
    _decode = staticmethod(decode)


start = Tc66
