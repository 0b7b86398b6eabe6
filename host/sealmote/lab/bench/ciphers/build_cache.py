"""Compiles and links into a cache, where a file's name is a digest of all that went into it."""

import hashlib
import os
import re
import subprocess
import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ....support.folders import cache as cache_folder

_INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
_FLAGS = ("-std=gnu99", "-ffunction-sections", "-fdata-sections")
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class ToolError(Exception):
    """Holds the messages of a compiler or linker that failed."""


def run_tool(*command: str | Path) -> str:
    # CPATH and its kin would change what is measured.
    environment = {"PATH": os.environ.get("PATH", os.defpath), "LC_ALL": "C"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise ToolError(done.stderr or f"{command[0]} stopped with status {done.returncode}")
    return done.stdout


@cache
def _version(program: str) -> str:
    return run_tool(program, "--version")


def cached(name: str, inputs: object, make: Callable[[Path], object]) -> Path:
    """The file or folder that `make` writes. It appears whole, so runs may share the cache."""
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]
    path = cache_folder() / "ciphers" / f"{digest}-{name}"
    with _locks[path.name]:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=path.parent) as scratch:
                make(Path(scratch, name))
                if not path.exists():
                    Path(scratch, name).rename(path)
    return path


def _with_headers(source: Path, folders: Sequence[Path]) -> list[bytes]:
    texts: dict[Path, bytes] = {}
    waiting = [source]
    while waiting:
        file = waiting.pop()
        if file not in texts:
            texts[file] = file.read_bytes()
            for name in _INCLUDE.findall(texts[file]):
                candidates = (folder / name.decode() for folder in (file.parent, *folders))
                waiting += [path.resolve() for path in candidates if path.is_file()][:1]
    return list(texts.values())


def compile_object(command: Sequence[str], source: Path, folders: Sequence[Path]) -> Path:
    flags = [*(_FLAGS if source.suffix == ".c" else ()), "-c"]
    includes = [f"-I{folder}" for folder in folders]
    return cached(
        f"{source.stem}.o",
        (command, flags, _version(command[0]), _with_headers(source, folders)),
        lambda output: run_tool(*command, *flags, *includes, source, "-o", output),
    )


def link(command: Sequence[str], objects: Sequence[Path], flags: Sequence[str]) -> Path:
    scripts = [Path(flag[2:]).read_bytes() for flag in (*command, *flags) if flag[:2] == "-T"]
    return cached(
        "program.elf",
        (command, _version(command[0]), objects, flags, scripts),
        lambda output: run_tool(*command, *objects, *flags, "-o", output),
    )


@cache
def symbols(built: Path) -> tuple[frozenset[str], frozenset[str]]:
    """Those that a cached object defines, and those that it needs."""
    listing = cached("symbols", built, lambda out: out.write_text(run_tool("nm", "-gP", built)))
    rows = [line.split() for line in listing.read_text().splitlines()]
    needed = frozenset(row[0] for row in rows if row[1] in "Uw")
    return frozenset(row[0] for row in rows) - needed, needed


@cache
def sections(built: Path) -> dict[str, int]:
    """The bytes in each section of a cached program."""
    rows = (line.split() for line in run_tool("size", "-A", built).splitlines())
    return {row[0]: int(row[1]) for row in rows if row and row[0].startswith(".")}
