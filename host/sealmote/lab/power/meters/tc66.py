"""RDTech TC66 and TC66C, over USB serial.

tc66-serial decodes. Its client is not used, because that opens the port itself, and returns a
reading whose checksums fail.
"""

from ..meter import Meter, MeterError, Model, Transport
from .serial_polling import BadReply, PolledMeter, Reading

BAUD = 115200
MODELS = (Model("tc66", "RDTech TC66", 0.1, 10e-6),)  # a reply takes up to 0.1 s
_REQUEST = b"getva"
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


def start(transport: Transport, model: Model) -> Meter:
    return PolledMeter(transport, model, _REQUEST, _REPLY_SIZE, decode)
