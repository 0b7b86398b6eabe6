"""Runs a script in a program, on whatever stands for its target."""

import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ....support.errors import UserError
from . import mspdebug
from .build import avr_simulator
from .script import SCRIPT_BYTES, Case
from .targets import Target

_PLACEHOLDER = b"The script goes here.".ljust(SCRIPT_BYTES, b"\0")  # as in buffers.c
_RUN_LIMIT_S = 300
_TRACE_EVENTS = 2_000_000  # each use of the multiplier is an event too
_TRACED_WRITE = re.compile(r"(\d+): write\.b => 0x00f([01]) 0x(\w\w)")


def _output(command: Sequence[str | Path], given: bytes = b"", folder: Path | None = None) -> str:
    try:
        done = subprocess.run(
            command, input=given, cwd=folder, capture_output=True, timeout=_RUN_LIMIT_S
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
    output, start = [], None
    for cycle, is_output, value in _TRACED_WRITE.findall(
        _output([mspdebug.program(), "-n", "sim", *commands], folder=program.parent)
    ):
        if is_output == "1":
            output.append(chr(int(value, 16)))
        elif start is None:
            start = int(cycle)
        else:
            output.append(f"{int(cycle) - start:x}")
            start = None
    return "".join(output)


def _simulate(target: Target, program: Path, script: bytes) -> str:
    if target.simulator == "none":
        return _output([program], script)
    with TemporaryDirectory() as folder:
        scripted = Path(folder, "program.elf")
        padded = script.ljust(SCRIPT_BYTES, b"\0")
        scripted.write_bytes(program.read_bytes().replace(_PLACEHOLDER, padded))
        if target.simulator == "mspdebug":
            return _mspdebug(scripted)
        if target.simulator == "simavr":
            return _output([avr_simulator(), target.name, scripted])
        return _output([*target.emulator, scripted])


def run(target: Target, program: Path, cases: Sequence[Case]) -> None:
    """Fills in the cases' replies."""
    script = b"".join(case.script for case in cases) + b"\0"
    if target.simulator != "none" and len(script) > SCRIPT_BYTES:
        raise UserError("so many runs do not fit in one script; ask for fewer")
    output = _simulate(target, program, script)
    replies = [reply for case in cases for reply in case.replies]
    texts = output.rstrip("\n").rpartition("\n")[2].split()  # after any greeting of a simulator
    if not output.endswith("\n") or len(texts) != len(replies):
        raise UserError(f"it stopped after {len(texts)} of {len(replies)} replies")
    for reply, text in zip(replies, texts, strict=True):
        reply.text = text
