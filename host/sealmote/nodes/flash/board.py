"""What flashing asks of a board. The scripts here run on MicroPython."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sealnode.packing import EXTRAS, package_of

from ...support.errors import UserError
from .remote import Full, Remote

MAIN = b"from sealnode.start import main; main()\n"
DRAFT = ".put"
_COPY_ATTEMPTS = 2
_MODULES = ("sealcrypto", "sealnode", "umqtt.simple", "emulator", *map(package_of, EXTRAS))

_SURVEY = f"""\
def _survey():
    import os, sys
    def read(name):
        try:
            with open(name, "rb") as file:
                return file.read(64)
        except OSError:
            return None
    def found(name):
        try:
            module = __import__(name, None, None, ["__name__"])
        except Exception:
            return None
        path = getattr(module, "__file__", None)
        return "file" if path and read(path) is not None else "firmware"
    try:
        with open("node.json") as file:
            node = json.load(file)
        node = str(node["name"]), int(node["generation"])
    except (OSError, ValueError, KeyError, TypeError):
        node = None, None
    modules = {{name: found(name) for name in {_MODULES!r}}}
    answer([sys.platform, getattr(sys.implementation, "_mpy", 0), modules,
        getattr(sys.modules.get("sealnode"), "VERSION", None),
        read("main.py") not in (None, {MAIN!r}), node[0], node[1],
        getattr(sys.implementation, "_machine", "")])
_survey()
"""
FILE_TOOLS = """\
import binascii, hashlib, os
def _mode(path):
    try:
        return os.stat(path)[0]
    except OSError:
        return 0
_exists = lambda path: _mode(path) != 0
_is_folder = lambda path: _mode(path) & 0x4000
def _remove(path):
    if _is_folder(path):
        for name in os.listdir(path):
            _remove(path + "/" + name)
        os.rmdir(path)
    elif _exists(path):
        os.remove(path)
def _hash(name):
    digest = hashlib.sha256()
    with open(name, "rb") as file:
        while block := file.read(256):
            digest.update(block)
    return binascii.hexlify(digest.digest()).decode()
"""
_REMOVE = """\
for name in %r:
    _remove(name)
"""
_MAKE_FOLDERS = """\
for name in %r:
    if not _exists(name):
        os.mkdir(name)
"""
_HASH = "answer([_hash(name) for name in %r])"
# A draft that is gone was renamed by an attempt whose answer was lost.
_RENAME = f"""\
for name in %r:
    if _exists(name + {DRAFT!r}):
        os.rename(name + {DRAFT!r}, name)
"""
_FORGET_OLD_KEYS = """\
import os
for name in os.listdir():
    if name.startswith("counters-") and name != %r:
        os.remove(name)
try:
    from machine import RTC
    RTC().memory(b"")
except (ImportError, AttributeError):
    pass
"""


@dataclass(frozen=True)
class Survey:
    platform: str
    mpy: int  # sys.implementation._mpy: the loadable modules that it accepts
    modules: dict[str, str | None]  # where each is: "firmware", "file", or None
    version: str | None
    foreign_main: bool
    node: str | None
    generation: int | None
    machine: str = ""  # such as "Generic ESP32S3 module with ESP32S3"

    @property
    def board(self) -> str | None:
        """A key of esptool.FAMILIES, or None for another chip."""
        if self.platform == "esp8266":
            return "ESP8266"
        chip = self.machine.rpartition(" with ")[2].replace("-", "")
        return {"ESP32": "ESP32", "ESP32S3": "ESP32_S3", "ESP32C3": "ESP32_C3"}.get(chip)

    def built_in(self, module: str) -> bool:
        return self.modules[module] == "firmware"


def survey(remote: Remote) -> Survey:
    return Survey(*remote.ask(_SURVEY))


def stage(remote: Remote, files: Mapping[str, bytes]) -> None:
    """Copies the files under temporary names, and checks their hashes."""
    drafts = {name + DRAFT: content for name, content in files.items()}
    upload(remote, drafts, list(drafts))


def upload(remote: Remote, drafts: Mapping[str, bytes], tops: Sequence[str]) -> None:
    """Copies and checks files that nothing uses yet. `tops` are they, or the folders of them."""
    clear = FILE_TOOLS + _REMOVE % list(tops)
    folders = {str(up) for name in drafts for up in PurePosixPath(name).parents[:-1]}
    try:
        if folders:
            remote.run(clear + _MAKE_FOLDERS % sorted(folders))
        for _ in range(_COPY_ATTEMPTS):
            remote.copy(drafts)
            if _holds(remote, drafts):
                return
    except Full:
        remote.run(clear)  # or the node would have no room left for its counters
        raise
    raise UserError("files were damaged on their way to the board; try another cable")


def switch(remote: Remote, files: Mapping[str, bytes]) -> None:
    """Gives staged files their own names, in order, and checks that the last is in place."""
    *_, last = files
    if not _holds(remote, {last: files[last]}, first=_RENAME % list(files)):
        raise UserError(f"the board did not keep {last}; its flash may be worn out")


def _holds(remote: Remote, files: Mapping[str, bytes], first: str = "") -> bool:
    wanted = [hashlib.sha256(content).hexdigest() for content in files.values()]
    return bool(remote.ask(FILE_TOOLS + first + _HASH % list(files), 60) == wanted)


def selftest(remote: Remote) -> None:
    if remote.ask("import sealcrypto\nanswer(sealcrypto.selftest())", 120) is not True:
        raise UserError("sealcrypto failed its self-test on the board; flash its firmware again")


def finish(remote: Remote, counters_file: str) -> dict[str, str]:
    """Clears what older keys left. Returns the `sensor` that the node finds, and any `fault`."""
    script = _FORGET_OLD_KEYS % counters_file + "from sealnode.start import probe\nprobe()"
    line = re.search(r'\{.*"sensor".*\}', remote.run(script))
    if not line:
        raise UserError("the board did not say which sensor it has; flash its firmware again")
    return dict(json.loads(line[0]))
