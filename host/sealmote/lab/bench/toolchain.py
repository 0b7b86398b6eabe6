"""Compiles and links into a cache, where a file's name is a digest of all that went into it."""

import hashlib
import os
import re
import subprocess
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from ...support.folders import SOURCES
from ...support.folders import cache as cache_folder
from .targets import Target

SEALCRYPTO = SOURCES / "modules" / "sealcrypto"
WARNINGS = ("-Wall", "-Wextra", "-Werror")
_INCLUDE = re.compile(rb'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)
_FLAGS = ("-std=gnu99", "-ffunction-sections", "-fdata-sections")
_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


class ToolError(Exception):
    """Holds the messages of a compiler or linker that failed."""

    @property
    def cause(self) -> str:
        lines = str(self).splitlines()
        return next((line for line in lines if "error" in line or "undefined" in line), lines[0])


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
    path = cache_folder() / "built" / f"{digest}-{name}"
    with _locks[path.name]:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=path.parent) as scratch:
                make(Path(scratch, name))
                if not path.exists():
                    Path(scratch, name).rename(path)
    return path


def generated_headers(generator: str) -> Path:
    """The folder that one of sealcrypto's generators fills."""
    script = SEALCRYPTO / generator
    files = sorted(file for file in script.parent.rglob("*") if file.suffix in (".py", ".txt"))
    inputs = [file.read_bytes() for file in files]
    return cached("headers", inputs, lambda out: run_tool(sys.executable, "-B", script, out))


@cache
def _scan(file: Path, folders: tuple[Path, ...]) -> tuple[str, list[Path]]:
    """Its digest, and the headers that it includes in quotes."""
    content, headers = file.read_bytes(), []
    for name in _INCLUDE.findall(content):
        candidates = (folder / name.decode() for folder in (file.parent, *folders))
        headers += [path.resolve() for path in candidates if path.is_file()][:1]
    return hashlib.sha256(content).hexdigest(), headers


def compile_object(command: Sequence[str], source: Path, folders: Sequence[Path]) -> Path:
    flags = [*(_FLAGS if source.suffix == ".c" else ()), "-c"]
    includes = [f"-I{folder}" for folder in folders]
    files, digests = [source], []
    for file in files:  # which grows, until it holds every header
        digest, headers = _scan(file, tuple(folders))
        digests.append(digest)
        files += [header for header in headers if header not in files]
    return cached(
        f"{source.stem}.o",
        (command, flags, _version(command[0]), digests),
        lambda output: run_tool(*command, *flags, *includes, source, "-o", output),
    )


def link(
    target: Target,
    objects: Sequence[Path],
    aliases: Mapping[str, str] | None = None,
    roots: Iterable[str] = (),
    libraries: Iterable[str] = (),
) -> Path:
    """Keeps only what the entry point and the roots reach, so that sizes are an algorithm's own."""
    options = ["--gc-sections", *(f"--undefined={root}" for root in roots)]
    options += [f"--defsym={alias}={symbol}" for alias, symbol in (aliases or {}).items()]
    if not target.linker:
        options = [f"-Wl,{option}" for option in options]
    command, flags = target.linker or target.compiler, [*target.link_flags, *libraries, *options]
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
def sections(built: Path) -> Counter[str]:
    """The bytes in each section of a cached program."""
    rows = (line.split() for line in run_tool("size", "-A", built).splitlines())
    return Counter({row[0]: int(row[1]) for row in rows if row and row[0].startswith(".")})
