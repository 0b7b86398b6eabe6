"""Chooses where a chip's compiler comes from: this machine, a ready archive or a container."""

import os
import platform
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ...support.errors import UserError
from ...support.files import drafting
from . import official
from .checkout import Checkout, pinned_release
from .dialogue import Dialogue
from .downloads import Download

_ESP8266_COMPILER = "xtensa-lx106-elf-gcc"
_INSTALL = {
    "esp8266": f"put esp-open-sdk's {_ESP8266_COMPILER} on PATH",
    "esp32": "source ESP-IDF's export.sh",
}
# Later ones give esptool a --chip, which the 1.2 in the ESP8266's container refuses.
_NEWEST_FOR_ESP8266_CONTAINER = (1, 28)


@dataclass(frozen=True)
class Installed:
    program: str

    def describe(self) -> str:
        return f"the toolchain: {self.program} (installed)"

    def needs_download(self) -> bool:
        return False


@dataclass(frozen=True)
class Ready:
    archive: Download

    @property
    def folder(self) -> Path:
        return self.archive.path.with_name(f"toolchain-{self.archive.sha256[:12]}")

    def describe(self) -> str:
        if self.folder.is_dir():
            return f"{self.archive.title} (checked by SHA-256, cached in {self.folder})"
        return self.archive.describe()

    def needs_download(self) -> bool:
        return not (self.folder.is_dir() or self.archive.is_cached())

    def unpack(self, dialogue: Dialogue) -> Path:
        """Returns the folder of its programs."""
        if not self.folder.is_dir():
            archive = self.archive.fetch(dialogue)
            with drafting(self.folder) as draft:
                draft.mkdir()
                command = ["tar", "--no-same-owner", "-xzf", str(archive), "-C", str(draft)]
                if subprocess.run(command, capture_output=True).returncode:
                    raise UserError(f"tar cannot unpack {archive}; make room on that disk")
        return self.folder / "xtensa-lx106-elf" / "bin"


@dataclass(frozen=True)
class Container:
    engine: str
    image: str

    def has_digest(self) -> bool:
        return "@sha256:" in self.image

    def _is_pulled(self) -> bool:
        return _answer(self.engine, "image", "inspect", self.image) is not None

    def describe(self) -> str:
        check = "checked by digest" if self.has_digest() else "NOT checked: no digest is known"
        state = "pulled" if self._is_pulled() else "not pulled"
        return (
            f"the toolchain's container, run by {self.engine}: {self.image}"
            f" (size not known, {check}, {state})"
        )

    def needs_download(self) -> bool:
        return not self._is_pulled()


Toolchain = Installed | Ready | Container


def choose(source: Checkout) -> Toolchain:
    """Uses no network. The ready archive goes before its container, which cannot be checked."""
    port = source.port
    if image := os.environ.get("SEALMOTE_TOOLCHAIN_IMAGE"):
        return Container(_engine("unset SEALMOTE_TOOLCHAIN_IMAGE"), image)
    if program := _installed(port):
        return Installed(program)
    runs_here = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    # Another release than the pinned one needs its own mpy-cross, and so this machine's gcc.
    if port == "esp8266" and runs_here and (source.pinned or shutil.which("gcc")):
        return Ready(official.esp8266_toolchain())
    engine = _engine(_INSTALL[port])
    if port == "esp8266" and source.release > _NEWEST_FOR_ESP8266_CONTAINER:
        raise UserError(
            f"the ESP8266's container has too old an esptool for the MicroPython in {source.top};"
            f" unset MICROPY_DIR, or {_INSTALL[port]}"
        )
    name = "older_esp32" if port == "esp32" and source.release < pinned_release() else port
    return Container(engine, official.pins()["containers"][name])


def _answer(*command: str) -> str | None:
    """What a command prints, or None if it is missing or fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout.strip()


def _installed(port: str) -> str | None:
    if port == "esp32":
        return shutil.which("idf.py") if os.environ.get("IDF_PATH") else None
    # Debian's compiler has the same name, but no SDK.
    sysroot = _answer(_ESP8266_COMPILER, "-print-sysroot")
    has_sdk = sysroot and Path(sysroot, "usr/include/user_interface.h").is_file()
    return shutil.which(_ESP8266_COMPILER) if has_sdk else None


def _engine(otherwise: str) -> str:
    for engine in ("docker", "podman"):
        if _answer(engine, "info") is not None:
            return engine
    raise UserError(f"there is no toolchain for this chip; {otherwise}, or start Docker or Podman")
