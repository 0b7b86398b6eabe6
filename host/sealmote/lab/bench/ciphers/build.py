"""Builds one algorithm's program for a target, from only the files that the algorithm needs."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from ....support.errors import UserError
from .. import toolchain
from ..targets import LX106, Target
from ..toolchain import SEALCRYPTO, ToolError, compile_object, sections, symbols
from .catalogue import LWCRYPTO, Algorithm

HARNESS = Path(__file__).resolve().parent / "harness"
_ANY_LEVEL = "-DSC_ANY_OPTIMISATION"  # the studies compare levels, and no secret is at stake


class Library:
    """A library's C files, by the symbols that they define. One that is broken defines none."""

    def __init__(self, sources: Iterable[Path], folders: Sequence[Path]) -> None:
        self.folders = folders
        self.source_of: dict[str, Path] = {}
        self.broken = sorted(sources)
        for source in tuple(self.broken):
            with suppress(ToolError):
                defined, _ = symbols(compile_object(("gcc", "-O0", _ANY_LEVEL), source, folders))
                self.source_of |= dict.fromkeys(defined, source)
                self.broken.remove(source)

    def objects(self, command: Sequence[str], wanted: Iterable[str]) -> list[Path]:
        """Those that define the wanted symbols, and all that they need in turn."""
        built: dict[Path, Path] = {}
        waiting = sorted(wanted)
        while waiting:
            source = self.source_of.get(waiting.pop())
            if source and source not in built:
                built[source] = compile_object(command, source, self.folders)
                waiting += sorted(symbols(built[source])[1])
        return list(built.values())


def lwcrypto(folder: Path = LWCRYPTO) -> Library:
    sources = (source for source in folder.glob("*/*.c") if source.parent.name != "extmod")
    return Library(sources, [folder / "include"])


def sealcrypto(target: Target) -> Library:
    folders = [SEALCRYPTO / "include"]
    if target is LX106:
        folders.append(toolchain.generated_headers("ours/aesgen/aes_generate.py"))
    return Library([*SEALCRYPTO.glob("ours/*.c"), SEALCRYPTO / "common" / "bytes.c"], folders)


def _adapter(algorithm: Algorithm) -> tuple[str, list[str], dict[str, str]]:
    """Its file, its macros, and the library's symbol for each name that it uses."""
    own = f"lw_{algorithm.symbol}"
    if algorithm.library == "sealcrypto":
        return "sealcrypto.c", [f"-D{algorithm.symbol.upper()}"], {}
    if algorithm.kind == "block":
        calls = {f"{way}_block": f"{own}_{way}" for way in ("encrypt", "decrypt")}
        return "block.c", [f"-DBLOCK_BYTES={algorithm.block_bytes}"], {"cipher": own, **calls}
    if algorithm.cipher_symbol:
        names = {"algorithm": own, "cipher": f"lw_{algorithm.cipher_symbol}"}
        return "aead.c", ["-DIS_MODE=1"], names
    return f"{algorithm.kind}.c", ["-DIS_MODE=0"], {"algorithm": own}


class Port:
    """The part of a target's programs that no algorithm changes."""

    def __init__(self, target: Target) -> None:
        self.target, self.compiler = target, (*target.compiler, *target.firmware_flags.split())
        self.driver = self.compile(HARNESS / "driver.c", "-Os", f"-DRAM_BYTES={target.ram_bytes}")
        self._objects = [
            self.compile(source, "-O2", "-fno-builtin", "-fno-unroll-loops")
            for source in (*target.port_sources(HARNESS), HARNESS / "buffers.c")
        ]
        self.empty = self.link([], {"main": "nothing"})

    def compile(self, source: Path, *flags: str, folders: Sequence[Path] = ()) -> Path:
        command = (*self.compiler, *flags, *(toolchain.WARNINGS if source.suffix == ".c" else ()))
        return compile_object(command, source, (*folders, LWCRYPTO / "include"))

    def link(self, objects: list[Path], names: dict[str, str], roots: Iterable[str] = ()) -> Path:
        return toolchain.link(self.target, [*self._objects, *objects], names, roots)


class Program:
    def __init__(
        self, port: Port, library: Library, algorithm: Algorithm, optimisation: str
    ) -> None:
        file, macros, self._names = _adapter(algorithm)
        for symbol in self._names.values():
            if symbol not in library.source_of:
                broken = ", ".join(source.name for source in library.broken) or "none"
                raise UserError(f"no file defines {symbol}; files that do not compile: {broken}")
        flags = optimisation, _ANY_LEVEL
        adapter = port.compile(HARNESS / file, *flags, *macros, folders=library.folders)
        wanted = {*self._names.values(), *symbols(adapter)[1]}
        self._port = port
        self._objects = [adapter, *library.objects((*port.compiler, *flags), wanted)]
        self.path = port.link([port.driver, *self._objects], self._names)

    def defines(self, symbol: str) -> bool:
        return any(symbol in symbols(built)[0] for built in self._objects)

    def sizes(self, roots: Sequence[str], unused: Sequence[str] = ()) -> tuple[int, int]:
        """Bytes of flash and of static RAM that the roots need, without the driver."""
        names = {name: to for name, to in self._names.items() if name not in unused}
        linked = sections(self._port.link(self._objects, {"main": "nothing", **names}, roots))
        added = linked - sections(self._port.empty)
        return sum(added[s] for s in (".text", ".rodata", ".data.rel.ro", ".data")), added[".data"]
