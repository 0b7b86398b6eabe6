"""Builds a program for each job, measures it, and checks its result."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from sealnode import VERSION

from ....support.errors import UserError
from .. import cycle_model, simulators, toolchain
from ..common import BY_DESIGN, Row
from ..targets import LX106, Target
from ..toolchain import SEALCRYPTO, ToolError, generated_headers, link, sections
from .jobs import expected, inputs_as_c, is_keyed

_OUTPUT_BYTES = 144  # that the harness prints
_HARNESS = Path(__file__).resolve().parent / "harness"


@dataclass(frozen=True)
class Build:
    library: str  # which names its adapter in the harness
    version: str
    variant: str
    constant_time: str
    sources: Sequence[Path]
    header_folders: Sequence[Path]
    flags: Sequence[str]


def _compile(target: Target, build: Build) -> list[Path]:
    def compile_one(source: Path) -> Path:
        warnings = () if source in build.sources else toolchain.WARNINGS
        command = (*target.compiler, *build.flags, *warnings)
        return toolchain.compile_object(command, source, (_HARNESS, *build.header_folders))

    inputs = toolchain.cached("inputs.c", inputs_as_c(), lambda out: out.write_text(inputs_as_c()))
    harness = _HARNESS / "main.c", _HARNESS / f"{build.library}.c", *target.port_sources(_HARNESS)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, [inputs, *build.sources, *harness]))


def _row(target: Target, build: Build, objects: Sequence[Path], job: str, mhz: int | None) -> Row:
    symbol = job.replace("-", "_")
    prepare = f"prepare_{symbol}" if is_keyed(job) else "nothing"
    program = link(target, objects, {"job": f"job_{symbol}", "prepare": prepare})
    empty = link(target, objects, {"job": "nothing", "prepare": "nothing"})
    fields = simulators.run(target, program).split()
    if len(fields) != 4 or not fields[3].startswith(expected(job)[:_OUTPUT_BYTES].hex()):
        raise UserError(f"it gave a wrong answer for {job}")
    known_loop_ticks, ticks, stack_bytes = (int(field, 16) for field in fields[:3])
    target.check_counter(known_loop_ticks)
    added = sections(program) - sections(empty)
    modelled = {}
    if mhz and target is LX106:
        modelled["modelled_cycles"] = cycle_model.count(program, mhz, "job")["cycles"]
    return {
        "job": job,
        "library": build.library,
        "version": build.version,
        "variant": build.variant,
        "opt": " ".join(flag for flag in build.flags if not flag.startswith("-D")),
        target.unit: target.cost(ticks),
        "code_bytes": added[".text"],
        "const_bytes": added[".rodata"] + added[".data.rel.ro"],
        "stack_bytes": stack_bytes,
        "constant_time": build.constant_time,
        **modelled,
    }


def measure(target: Target, build: Build, jobs: Sequence[str], mhz: int | None) -> list[Row]:
    """With `mhz`, the lx106's rows also have their modelled cycles."""
    try:
        objects = _compile(target, build)
        return [_row(target, build, objects, job, mhz) for job in jobs]
    except ToolError as error:
        raise UserError(
            f"{build.library} did not build for {target.name}, which needs Debian's"
            f" {target.needs[target.compiler[0]]}: {error.cause}"
        ) from None
    except UserError as error:
        raise UserError(f"{build.library} on {target.name}: {error}") from None


def ours(target: Target, jobs: Sequence[str], mhz: int | None = None) -> list[Row]:
    target.require_tools()
    parts = "common", "curves", "mlkem", "ours"
    sources = [file for part in parts for file in sorted(SEALCRYPTO.glob(f"{part}/*.c"))]
    generators = "curves/generate.py", "ours/aesgen/aes_generate.py"
    folders = [SEALCRYPTO / "include", *map(generated_headers, generators)]
    flags = "-Os", *target.firmware_flags.split()
    build = Build("sealcrypto", VERSION, "as firmware", BY_DESIGN, sources, folders, flags)
    return measure(target, build, jobs, mhz)
