"""The header that every frame starts with, and the limits that the wire format fixes."""

import struct

from sealnode import const

if False:
    Buffer = bytes | bytearray | memoryview

# The first byte: the version in its high half, the type in its low half. A reply is request + 1.
HELLO = const(0x11)
WELCOME = const(0x12)
DATA = const(0x13)
ACK = const(0x14)
# Asks a node with an app for a DATA. It is a bare header, with zeros after its type.
PROMPT = const(0x15)

# Then the session number, then the suite (HELLO, WELCOME) or the counter (DATA, ACK).
HEADER = ">BIH"
HEADER_BYTES = const(7)
TAG_BYTES: int = const(16)

MAX_DATA_BYTES = const(1280)  # with its MQTT or HTTP envelope, still one TCP segment
MAX_OTHER_BYTES = const(256)
MAX_HYBRID_BYTES = const(1456)  # of that suite's HELLO and WELCOME: room for a sealed ML-KEM key
_HYBRID = const(3)

# A name's code on the wire is its index. Zero stands for none.
CURVES = ("", "x25519", "p521", "x25519-mlkem768")
CIPHERS = ("", "chacha20", "aes128", "aes192", "aes256")
PROFILES = ("", "sealed", "classic", "plain")
TRANSPORTS = ("", "mqtt", "http")
AGREEMENTS = ("", "static", "ephemeral")


class Rejected(Exception):
    """A frame that changed no state. The argument is the cause under which it is counted."""


def parse(frame: "Buffer") -> "tuple[int, int, int]":
    """Checks version, type and size. Returns the type, the session and the suite or counter."""
    length = len(frame)
    if length < HEADER_BYTES:
        raise Rejected("truncated")
    kind = frame[0]
    if length > (MAX_DATA_BYTES if kind == DATA else MAX_OTHER_BYTES) and not (
        kind in (HELLO, WELCOME) and frame[5] == _HYBRID and length <= MAX_HYBRID_BYTES
    ):
        raise Rejected("oversized")
    if not HELLO <= kind <= ACK:
        raise Rejected("wrong_type" if kind >> 4 == HELLO >> 4 else "unknown_version")
    return struct.unpack_from(HEADER, frame)


def reply_header(request: "Buffer") -> bytes:
    """What the reply to `request` starts with, so that a gateway can match them without a key."""
    return bytes((request[0] + 1,)) + bytes(request[1:HEADER_BYTES])


def prologue(hello: "Buffer", name: str) -> bytes:
    """Binds a handshake to the node's name and to HELLO's version, session and suite."""
    fields = (b"sealmote", bytes(hello[:HEADER_BYTES]), name.encode())
    return b"".join([bytes((len(field),)) + field for field in fields])
