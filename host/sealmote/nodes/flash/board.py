"""What flashing asks of a board."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from sealnode.packing import EXTRAS, package_of

from ...support.errors import UserError
from .remote import Full, Remote, script

MAIN = b"from sealnode.start import main; main()\n"
DRAFT = ".put"
_COPY_ATTEMPTS = 2
_MODULES = ("sealcrypto", "sealnode", "emulator", *map(package_of, EXTRAS))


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

    @property
    def architecture(self) -> int:
        return self.mpy >> 10 & 0xF

    def built_in(self, module: str) -> bool:
        return self.modules[module] == "firmware"


def survey(remote: Remote) -> Survey:
    return Survey(*remote.call("survey", "survey", _MODULES, MAIN, patience_s=30))


def stage(remote: Remote, files: Mapping[str, bytes]) -> None:
    """Copies the files under temporary names, and checks their hashes."""
    drafts = {name + DRAFT: content for name, content in files.items()}
    upload(remote, drafts, list(drafts))


def upload(remote: Remote, drafts: Mapping[str, bytes], tops: Sequence[str]) -> None:
    """Copies and checks files that nothing uses yet. `tops` are they, or the folders of them."""
    folders = {str(up) for name in drafts for up in PurePosixPath(name).parents[:-1]}
    try:
        if folders:
            remote.call("files", "clear", tops, sorted(folders))
        for _ in range(_COPY_ATTEMPTS):
            remote.copy(drafts)
            if remote.call("files", "hashes", list(drafts)) == hashes(drafts):
                return
    except Full:
        remote.call("files", "clear", tops, [])  # or the node would have no room for its counters
        raise
    raise UserError("files were damaged on their way to the board; try another cable")


def switch(remote: Remote, files: Mapping[str, bytes]) -> None:
    """Gives staged files their own names, in order, and checks that the last is in place."""
    *_, last = files
    if remote.call("files", "rename_drafts", list(files), DRAFT) != hashes({last: files[last]}):
        raise UserError(f"the board did not keep {last}; its flash may be worn out")


def hashes(files: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def selftest(remote: Remote) -> None:
    if remote.ask("import sealcrypto\nanswer(sealcrypto.selftest())", 120) is not True:
        raise UserError("sealcrypto failed its self-test on the board; flash its firmware again")


def finish(remote: Remote, counters_file: str) -> dict[str, str]:
    """Clears what older keys and updates left. Returns the `sensor` found, and any `fault`."""
    remote.call("files", "clear", ["updates"], [])
    steps = f"forget_all_but({counters_file!r})\nfrom sealnode.probe import probe\nprobe()"
    line = re.search(r'\{.*"sensor".*\}', remote.run(script("old_keys") + steps))
    if not line:
        raise UserError("the board did not say which sensor it has; flash its firmware again")
    return dict(json.loads(line[0]))
