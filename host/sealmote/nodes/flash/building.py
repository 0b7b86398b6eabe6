"""Builds Sealmote's own firmware, as the one image that goes at its chip's offset."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Set
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL

import sealnode

from ...support.errors import UserError
from ...support.extras import require
from ...support.files import drafting
from ...support.folders import SOURCES
from . import checkout, toolchains
from .checkout import Checkout
from .dialogue import Dialogue
from .toolchains import Container, Ready, Toolchain

PORTS = {"ESP8266": "esp8266", "ESP32": "esp32", "ESP32_S3": "esp32", "ESP32_C3": "esp32"}
# What goes into an image, by its place in a checkout.
INPUTS = {
    "boards": SOURCES / "boards",
    "modules": SOURCES / "modules",
    "firmware/sealnode": Path(sealnode.__file__).parent,
}
# A calling make's variables would override the boards'.
_NOT_INHERITED = re.compile(r"MAKEFLAGS|MAKELEVEL|MFLAGS|BOARD.*|BUILD|SEALCRYPTO_.*")
_IDF_COMPONENTS = (
    "the components that MicroPython's ESP32 port lists, such as mdns"
    " (size not known, fetched by ESP-IDF as it builds, and not checked by Sealmote)"
)


@dataclass(frozen=True)
class Plan:
    board: str
    source: Checkout
    toolchain: Toolchain
    extras: Set[str]  # keys of sealnode.packing.EXTRAS


def needs(board: str) -> list[str]:
    """A line for each download and tool. What would stop the build is the last."""
    lines = []
    try:
        source = checkout.find(PORTS[board])
        lines.append(source.describe())
        toolchain = toolchains.choose(source)
        lines.append(toolchain.describe())
        if source.port == "esp32":
            lines.append(_IDF_COMPONENTS)
        for name in _programs(source, toolchain):
            lines.append(f"{name} ({'installed' if shutil.which(name) else 'not installed'})")
        _check_machine(source, toolchain)
    except UserError as error:
        lines.append(f"what is missing: {error}")
    return lines


def plan(board: str, extras: Set[str]) -> Plan:
    """Finds what is missing, before anything is downloaded."""
    if board not in PORTS:
        raise UserError(f'there is no board "{board}"; choose one of {", ".join(PORTS)}')
    source = checkout.find(PORTS[board])
    toolchain = toolchains.choose(source)
    _check_machine(source, toolchain)
    return Plan(board, source, toolchain, extras)


def build(plan: Plan, output: Path, dialogue: Dialogue) -> None:
    """The compilers' messages go to OUTPUT.log."""
    if output.is_dir():
        raise UserError(f"{output} is a folder; name the image's file")
    _ask(plan, dialogue)
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="sealmote-") as folder:
        work = Path(folder).resolve()
        plan.source.fetch(dialogue)
        _stage(work)
        steps = [_generate(work), _compile(plan, work, dialogue)]
        log = output.with_name(output.name + ".log")
        dialogue.say(f"Building the {plan.board} firmware, which takes minutes; its log is {log}")
        environment = {k: v for k, v in os.environ.items() if not _NOT_INHERITED.fullmatch(k)}
        with log.open("w") as file:
            for command, extra in steps:
                if subprocess.call(
                    command, env=environment | extra, stdin=DEVNULL, stdout=file, stderr=file
                ):
                    raise UserError(f"the {plan.board} firmware did not build; see {log}")
        with drafting(output) as draft:  # so that no one ever flashes half an image
            shutil.copyfile(work / "build" / "firmware.bin", draft)


def _ask(plan: Plan, dialogue: Dialogue) -> None:
    """What cannot be checked is named at every build, even if it was fetched before."""
    if plan.source.port == "esp32":
        dialogue.say(f"Needs {_IDF_COMPONENTS}")
    if isinstance(plan.toolchain, Container) and not plan.toolchain.has_digest():
        dialogue.say(f"warning: {plan.toolchain.image} will run unchecked, as it has no digest")
    parts = (plan.source, plan.toolchain)
    dialogue.permit([part.describe() for part in parts if part.needs_download()])


def _programs(source: Checkout, toolchain: Toolchain) -> list[str]:
    names = ["make"]
    if source.needs_download():
        names.append("git")
    if isinstance(toolchain, Ready):
        names += ["tar", "gzip"]
    return names


def _check_machine(source: Checkout, toolchain: Toolchain) -> None:
    if os.name != "posix":
        raise UserError("firmware builds only on Linux and macOS; build it in WSL")
    if absent := [name for name in _programs(source, toolchain) if not shutil.which(name)]:
        raise UserError(f"building firmware needs {' and '.join(absent)}; install that")
    if isinstance(toolchain, Container):
        return
    if _uses_our_tools(source, toolchain):
        require("flash", "esptool", "mpy_cross")
    folders = {"TMPDIR": Path(tempfile.gettempdir()).resolve()}
    folders["XDG_CACHE_HOME" if source.pinned else "MICROPY_DIR"] = source.top
    if isinstance(toolchain, Ready):
        folders["XDG_CACHE_HOME"] = toolchain.folder
    for variable, folder in folders.items():
        if re.search(r"[^\w/.+@-]", str(folder)):
            raise UserError(
                f"make cannot work in {folder}; give {variable} a path without spaces or"
                " punctuation"
            )


def _uses_our_tools(source: Checkout, toolchain: Toolchain) -> bool:
    """A user who brings both the source and the toolchain needs no [flash] extra."""
    return source.pinned or isinstance(toolchain, Ready)


def _stage(work: Path) -> None:
    """Lays out the sources as a checkout does, where make and a container can both reach them."""
    for name, folder in INPUTS.items():
        shutil.copytree(folder, work / name, ignore=shutil.ignore_patterns("__pycache__"))
    _write_launcher(work / "bin/python3")


def _write_launcher(script: Path, *options: str) -> None:
    """A script, since a link to this Python would lose its virtual environment."""
    script.parent.mkdir(exist_ok=True)
    script.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, *options])} "$@"\n')
    script.chmod(0o755)


_Step = tuple[list[str], dict[str, str]]  # a command, and what it adds to the environment


def _path_with(*folders: Path) -> dict[str, str]:
    return {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}


def _generate(work: Path) -> _Step:
    """The headers are made out here, because a toolchain's Python may be too old."""
    command = ["make", "-C", str(work / "modules/sealcrypto"), "-f", "list.mk"]
    command.append("SEALCRYPTO_GENERATED=../../build/sealcrypto-generated")
    return command, _path_with(work / "bin")


def _compile(plan: Plan, work: Path, dialogue: Dialogue) -> _Step:
    source, toolchain = plan.source, plan.toolchain
    if isinstance(toolchain, Container):
        engine = toolchain.engine
        user = "--userns=keep-id" if engine == "podman" else f"--user={os.getuid()}:{os.getgid()}"
        return [
            *(engine, "run", "--rm", user, "--env=HOME=/sealmote", "--env=LWCRYPTO"),
            *(f"--volume={source.top}:/micropython", f"--volume={work}:/sealmote"),
            *(toolchain.image, "sh", "-c", _recipe(plan, Path("/micropython"), Path("/sealmote"))),
        ], {}
    if source.pinned:  # the [flash] extra's is of this release, which spares the user a gcc
        _write_launcher(work / "mpy-cross/mpy-cross", "-P", "-m", "mpy_cross")
    command = ["sh", "-c", _recipe(plan, source.top, work, has_mpy_cross=source.pinned)]
    if source.port == "esp32":
        return command, {}  # ESP-IDF has its own Python and esptool
    if _uses_our_tools(source, toolchain):
        # The toolchains bring an esptool.py for Python 2. The port prefers an `esptool`.
        _write_launcher(work / "bin/esptool", "-P", "-m", "esptool")
    compiler = [toolchain.unpack(dialogue)] if isinstance(toolchain, Ready) else []
    return command, _path_with(work / "bin", *compiler)


def _recipe(plan: Plan, top: Path, work: Path, has_mpy_cross: bool = False) -> str:
    """The shell commands, with the folders named as the toolchain sees them."""
    make = f"make -j{os.cpu_count() or 1} -C {top}"
    port = (
        f"SEALMOTE_EXTRAS={shlex.quote(' '.join(sorted(plan.extras)))}"
        f" MICROPY_MPYCROSS={work}/mpy-cross/mpy-cross {make}/ports/{plan.source.port}"
        f" BOARD_DIR={work}/boards/{plan.board} BUILD={work}/build"
    )
    return port if has_mpy_cross else f"{make}/mpy-cross BUILD={work}/mpy-cross && {port}"
