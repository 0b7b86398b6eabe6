"""The files that stock firmware lacks: the native module, and the node as bytecode.

They go in lib, which comes after the firmware's own modules on the import path.
"""

import functools
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from sealnode import packing

from ...home.node_code import ARCHITECTURES, native_package
from ...support.errors import UserError
from ...support.extras import require

if TYPE_CHECKING:  # it needs pyserial, and `node run` must work without the [flash] extra
    from .board import Survey


def missing_files(
    survey: "Survey", module: Path | None, extras: frozenset[str]
) -> dict[str, bytes]:
    files = {} if survey.built_in("sealcrypto") else _native_files(survey, module)
    return files if survey.built_in("sealnode") else files | node_files(extras)


@functools.cache
def node_files(extras: frozenset[str]) -> dict[str, bytes]:
    """As source, the compiler's peak would make the board's heap double, and starve its Wi-Fi."""
    require("flash", "mpy_cross")
    import mpy_cross

    files = {}
    with tempfile.TemporaryDirectory(prefix="sealmote-") as folder:
        compiled = Path(folder, "compiled.mpy")
        for name in packing.files("esp32", extras):
            # -O3 drops the line numbers, which take heap and which a node never prints.
            words = ["-O3", "-s", f"sealnode/{name}", "-o", compiled, packing.FOLDER / name]
            if mpy_cross.run(*words).wait():
                raise UserError(f"mpy-cross could not compile {name}; install Sealmote again")
            files[f"lib/sealnode/{name.removesuffix('.py')}.mpy"] = compiled.read_bytes()
    return files


def _native_files(survey: "Survey", given: Path | None) -> dict[str, bytes]:
    number = survey.architecture
    architecture = ARCHITECTURES.get(number)
    if survey.platform == "esp8266" or not architecture:
        raise UserError("this firmware cannot load sealcrypto; leave out --keep-firmware")
    wanted = (survey.mpy & 0xFF, survey.mpy >> 8 & 3, number)
    described = f"{architecture} and .mpy version {wanted[0]}.{wanted[1]}"
    if not given:
        files = native_package(architecture)
        if _target(files.get("lib/sealcrypto/_hashes.mpy", b"")) != wanted:
            raise UserError(f"Sealmote ships no module for {described}; leave out --keep-firmware")
        return files
    content = given.read_bytes()
    if not _target(content):
        raise UserError(f"{given} is not an .mpy file; give --module the file sealcrypto.mpy")
    if _target(content) != wanted:
        raise UserError(f"{given} is for another chip or MicroPython; build it for {described}")
    return {"lib/sealcrypto.mpy": content}


def _target(content: bytes) -> tuple[int, int, int] | None:
    """The version, sub-version and architecture in an .mpy file's header."""
    if len(content) < 4 or content[0] != ord("M"):
        return None
    return content[1], content[2] & 3, content[2] >> 2 & 0xF
