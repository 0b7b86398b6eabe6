"""The code that is copied to firmware which lacks it, and digests that tell one from another."""

import functools
import hashlib
from collections.abc import Mapping

from sealnode import packing

from ..support.folders import SOURCES

_PREBUILT = SOURCES / "modules" / "sealcrypto" / "prebuilt"
# As MicroPython numbers them, in sys.implementation._mpy and in the header of an .mpy file.
ARCHITECTURES = {2: "x64", 9: "xtensa", 10: "xtensawin", 11: "rv32imc"}
XTENSAWIN = 10


def native_package(architecture: str) -> dict[str, bytes]:
    parts = sorted((_PREBUILT / architecture).glob("*.mpy"))
    return {f"lib/sealcrypto/{part.name}": part.read_bytes() for part in parts}


def digest(files: Mapping[str, bytes]) -> str:
    return hashlib.sha256(repr(sorted(files.items())).encode()).hexdigest()[:16]


@functools.cache
def native_digest(architecture: int) -> str:
    return digest(native_package(ARCHITECTURES[architecture]))


@functools.cache
def node_digest(extras: frozenset[str]) -> str:
    """Of its source, which needs no compiler."""
    names = packing.files("esp32", extras)
    return digest({name: (packing.FOLDER / name).read_bytes() for name in names})
