"""A bare lx106 program's cycles, by the model in boards/timed."""

import json
from pathlib import Path

from ...support.errors import UserError
from ...support.folders import SOURCES
from . import simulators, toolchain
from .targets import HOST, LX106
from .toolchain import ToolError, run_tool

CAPTION = (
    "Modelled cycles of an lx106 (ESP8266), fitted to two published timings. Nothing ran on a chip."
)
_QEMU = "qemu-system-xtensa -M sim -cpu lx106 -semihosting -display none -monitor none"
_IN_FLASH = (".text", ".literal", ".rodata", ".irom")


def _plugin() -> Path:
    command = ("gcc", "-O2", "-fPIC", "-fvisibility=hidden", *toolchain.WARNINGS)
    sources = sorted((SOURCES / "boards" / "timed").glob("*.c"))
    objects = [toolchain.compile_object(command, each, [SOURCES / "tools"]) for each in sources]
    return toolchain.cached(
        "cycles.so", objects, lambda out: run_tool(*HOST.compiler, "-shared", *objects, "-o", out)
    )


def _flash(program: Path) -> list[str]:
    rows = (line.split() for line in run_tool("size", "-A", program).splitlines()[2:])
    spans = [(int(row[2]), int(row[1])) for row in rows if row and row[0].startswith(_IN_FLASH)]
    return [f"flash={start:x}-{start + size:x}" for start, size in spans]


def _address(program: Path, function: str) -> str:
    for name, _, address, *_ in map(
        str.split, run_tool("nm", "-P", "--defined-only", program).splitlines()
    ):
        if name == function:
            return address
    raise UserError(f"{program} has no function {function!r}; `nm` lists those that it has")


def count(program: Path, mhz: int, function: str | None, in_flash: bool = True) -> dict[str, int]:
    """Of all the calls of `function`, or else of the whole program. The cache starts empty."""
    LX106.require_tools()
    with program.open("rb") as file:
        header = file.read(20)
    if not (header.startswith(b"\x7fELF\1\1") and header[18:] == b"\x5e\0"):  # EM_XTENSA
        raise UserError(f"{program} is not an ELF program for the lx106")
    try:
        options = [f"file={_plugin()}".replace(",", ",,"), f"mhz={mhz}"]
        options += _flash(program) if in_flash else []
        options += [f"function={_address(program, function)}"] if function else []
    except ToolError as error:
        raise UserError(f"cannot model {program}: {error.cause}") from None
    printed = simulators.output([*_QEMU.split(), "-plugin", ",".join(options), "-kernel", program])
    counts: dict[str, int] = json.loads(printed.splitlines()[-1])
    if not counts["instructions"]:
        raise UserError(f"{program} never calls {function}")
    return counts
