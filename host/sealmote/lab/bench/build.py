"""Builds one program for each job, in a cache that make keeps up to date."""

import hashlib
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ...support.errors import UserError
from ...support.folders import cache
from .jobs import inputs_as_c
from .targets import Target

_HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Recipe:
    adapter: str
    library: Path
    optimise: str
    sources: str = ""  # sealcrypto's come from its sources.mk, as do its flags
    flags: str = ""


@contextmanager
def programs(target: Target, recipe: Recipe, jobs: Sequence[str]) -> Iterator[dict[str, Path]]:
    """Each job's program, and one called "empty". No other run rebuilds them meanwhile."""
    inputs = inputs_as_c()
    version = subprocess.check_output([f"{target.prefix}gcc", "--version"])
    digest = hashlib.sha256(repr((target, recipe, inputs, version, _HERE)).encode()).hexdigest()
    folder = cache() / f"{target.name}-{recipe.adapter}-{digest[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    made = {job: folder / f"{job.replace('-', '_')}.elf" for job in ("empty", *jobs)}
    with FileLock(folder / "lock"):
        # Links, because make cannot name a file whose path has a space in it.
        for name, source in (("harness", _HERE / "harness"), ("library", recipe.library)):
            if not (folder / name).is_symlink():
                (folder / name).symlink_to(source)
        if not (folder / "inputs.c").exists():
            (folder / "inputs.new").write_text(inputs)
            (folder / "inputs.new").rename(folder / "inputs.c")
        _make(folder, target, recipe, [program.name for program in made.values()])
        yield made


def _make(folder: Path, target: Target, recipe: Recipe, goals: list[str]) -> None:
    variables = {
        "CC": f"{target.prefix}gcc",
        "TARGET_FLAGS": target.flags,
        "TARGET_SOURCES": target.sources,
        "TARGET_LINK": target.link,
        "ADAPTER": recipe.adapter,
        "OPTIMISE": recipe.optimise,
        "PEER_SOURCES": recipe.sources,
        "PEER_FLAGS": recipe.flags,
    }
    command = ["make", "-f", "harness/Makefile", f"-j{os.cpu_count() or 1}", *goals]
    command += [f"{name}={value}" for name, value in variables.items()]
    # A calling make's settings, or SEALCRYPTO_BACKEND, would change what is measured.
    environment = {"PATH": os.environ.get("PATH", os.defpath)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        log = folder / "build.log"
        log.write_text(done.stdout + done.stderr)
        raise UserError(
            f"{recipe.adapter} did not build for {target.name}, which needs Debian's"
            f" {target.packages}; the compiler's messages are in {log}"
        )
