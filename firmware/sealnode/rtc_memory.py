"""A message from a node to its next start, through the memory that outlives a reset."""

from sealcrypto import hmac_sha256
from sealnode import const

if False:
    from sealnode.boards import Board

# The first byte says what follows.
CRASH = b"C"
SLEEP = b"S"
_CHECK_BYTES = const(8)


def _check(seed: bytes, message: bytes) -> bytes:
    """After a power cut the memory is noise, and after a flashing it is another key's."""
    return hmac_sha256(seed, b"kept" + message)[:_CHECK_BYTES]


def leave(board: "Board", seed: bytes, message: bytes) -> None:
    board.write_rtc_memory(_check(seed, message) + message)


def take(board: "Board", seed: bytes) -> bytes:
    """Empties the memory, so that a later reset cannot bring back counters that have moved on."""
    content = board.read_rtc_memory()
    board.write_rtc_memory(b"")
    message = content[_CHECK_BYTES:]
    return message if message and content[:_CHECK_BYTES] == _check(seed, message) else b""
