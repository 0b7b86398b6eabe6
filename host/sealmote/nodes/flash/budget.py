"""Whether a node's settings fit a chip's memory. docs/reference/esp32.md has the sources."""

import io
from dataclasses import dataclass

from sealnode.boards.base import STARVED_BYTES

from ...home.node_code import native_package
from ...home.settings import Cipher, Curve, NodeSettings
from ...support.errors import UserError

_NETWORK_BYTES = 52_700
_READING_BYTES = 13
# What a node keeps in Python's heap beside its backlog, with room to work. By `lab`.
_COPIED_NODE_BYTES = {False: 74_000, True: 93_000}
_COPIED_HYBRID_BYTES = 84_000
_ESP8266_BACKLOG_BYTES = {False: 15_000, True: 9_000}
_ESP8266_HYBRID_BACKLOG_BYTES = 6_000
_ESP8266_AES_BACKLOG_BYTES = 12_000  # a handshake holds several keys, of 512 bytes each


@dataclass(frozen=True)
class _Memory:
    """Of official firmware, at boot."""

    architecture: str
    free_bytes: int
    code_only_bytes: int
    first_heap_bytes: int


_ESP32 = _Memory("xtensawin", 143_564, 13_112, 56 * 1024)
_MEMORY = {
    "ESP32": _ESP32,
    "ESP32_S3": _ESP32,  # it has more, but nobody has measured how much
    "ESP32_C3": _Memory("rv32imc", 161_500, 0, 64 * 1024),
}


def check(board: str, name: str, node: NodeSettings, own_image: bool) -> None:
    chip = board.replace("_", "-")
    if node.backlog > (most := largest_backlog(board, node, own_image)):
        or_build = node.backlog <= largest_backlog(board, node, True)
        raise UserError(
            f"{name}'s backlog of {node.backlog} readings does not fit an {chip}'s memory;"
            f" set backlog = {most} or less{', or flash with --build' if or_build else ''}"
        )
    if board in _MEMORY and not own_image and system_bytes(board, node) < STARVED_BYTES:
        raise UserError(
            f"{node.curve} with {node.cipher} leaves Wi-Fi too little memory on an {chip}'s"
            " official firmware; flash with --build, or choose x25519 and chacha20"
        )


def largest_backlog(board: str, node: NodeSettings, own_image: bool) -> int:
    is_hybrid = node.curve is Curve.X25519_MLKEM768
    if board not in _MEMORY:
        room = _ESP8266_HYBRID_BACKLOG_BYTES if is_hybrid else _ESP8266_BACKLOG_BYTES[node.lab]
        if node.cipher is not Cipher.CHACHA20:
            room = min(room, _ESP8266_AES_BACKLOG_BYTES)
    elif own_image:
        room = _MEMORY[board].free_bytes - _NETWORK_BYTES - 2 * STARVED_BYTES
    else:  # a second doubling would take all that Wi-Fi has left
        taken = max(_COPIED_NODE_BYTES[node.lab], _COPIED_HYBRID_BYTES if is_hybrid else 0)
        room = 2 * _MEMORY[board].first_heap_bytes - taken
    return room // _READING_BYTES


def system_bytes(board: str, node: NodeSettings) -> int:
    """What official firmware has left after Wi-Fi, the suite and one doubling of the heap."""
    memory = _MEMORY[board]
    files = native_package(memory.architecture)
    left = memory.free_bytes - _NETWORK_BYTES - memory.first_heap_bytes
    code_only = memory.code_only_bytes
    for part in (
        *node.curve.removesuffix("768").split("-"),
        "chacha20" if node.cipher is Cipher.CHACHA20 else "aes",
        "hashes",
    ):
        size = _code_bytes(files[f"lib/sealcrypto/_{part}.mpy"])
        if size <= code_only:
            code_only -= size
        else:
            left -= size
    return left


def _code_bytes(native_module: bytes) -> int:
    """By the layout in MicroPython's py/persistentcode.c. A native module has no constants."""
    file = io.BytesIO(native_module[4:])

    def number() -> int:
        value, byte = 0, 0x80
        while byte & 0x80:
            [byte] = file.read(1)
            value = value << 7 | byte & 0x7F
        return value

    names, _ = number(), number()
    for _ in range(names):
        length, is_built_in = divmod(number(), 2)
        if not is_built_in:
            file.read(length + 1)
    return number() >> 3
