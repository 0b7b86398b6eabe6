"""Runs a program on whatever stands for its target."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from ...support.errors import UserError
from . import mspdebug
from .targets import HOST, PORTS, Target
from .toolchain import WARNINGS, compile_object, link

_RUN_LIMIT_S = 300
_TRACE_EVENTS = 2_000_000  # each use of the multiplier is an event too
_TRACED_WRITE = re.compile(r"(\d+): write\.b => 0x00f([01]) 0x(\w\w)")


def output(command: Sequence[str | Path], stdin: bytes = b"", folder: Path | None = None) -> str:
    try:
        done = subprocess.run(
            command, input=stdin, cwd=folder, capture_output=True, timeout=_RUN_LIMIT_S
        )
    except subprocess.TimeoutExpired:
        raise UserError(f"it did not finish in {_RUN_LIMIT_S} s") from None
    if done.returncode:
        said = " ".join(done.stderr.decode(errors="replace").split())[:200]
        raise UserError(f"it stopped with status {done.returncode} {said}".strip())
    return done.stdout.decode(errors="replace")


def _mspdebug(program: Path) -> str:
    """Rebuilds the output from the trace of msp430.S's two addresses."""
    commands = (
        f"prog {program.name}",  # its commands cannot quote a space
        "simio add hwmult multiplier",
        f"simio add tracer trace {_TRACE_EVENTS}",
        "setbreak 0x4000",  # `finished`, in msp430.S
        "run",
        "simio info trace",
    )
    printed, start = [], None
    for cycle, is_output, value in _TRACED_WRITE.findall(
        output([mspdebug.program(), "-n", "sim", *commands], folder=program.parent)
    ):
        if is_output == "1":
            printed.append(chr(int(value, 16)))
        elif start is None:
            start = int(cycle)
        else:
            printed.append(f"{int(cycle) - start:x}")
            start = None
    return "".join(printed)


def run(target: Target, program: Path, stdin: bytes = b"") -> str:
    """What it printed. Only the host has a standard input."""
    if target.simulator == "mspdebug":
        return _mspdebug(program)
    if target.simulator == "simavr":
        main = compile_object(("gcc", "-O2", *WARNINGS), PORTS / "avr_simulator.c", ())
        return output([link(HOST, [main], libraries=["-lsimavr"]), target.name, program])
    if target.simulator == "qemu":
        return output([*f"{target.qemu} -display none -monitor none -kernel".split(), program])
    return output([program], stdin)
