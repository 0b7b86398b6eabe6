"""MicroPython's source: the user's MICROPY_DIR, or the pinned commit, fetched into the cache."""

import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ...support.errors import UserError
from ...support.files import drafting
from ...support.folders import user_cache
from . import official
from .dialogue import Dialogue

_SUBMODULES = {
    "esp8266": ["lib/axtls", "lib/berkeley-db-1.xx", "lib/micropython-lib"],
    "esp32": ["lib/berkeley-db-1.xx", "lib/micropython-lib", "lib/tinyusb"],
}
_OLDEST_RELEASE = (1, 25)
_GIVE_UP_WHEN_SILENT = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60"}  # B/s, s
_BY_HAND = "or clone it by hand and set MICROPY_DIR"


@dataclass(frozen=True)
class Checkout:
    port: str
    top: Path
    release: tuple[int, ...]  # major and minor
    pinned: bool

    def needs_download(self) -> bool:
        return not self.top.is_dir()

    def describe(self) -> str:
        if not self.pinned:
            return f"MicroPython's source: {self.top} (from MICROPY_DIR, not checked)"
        pins = official.pins()
        state = "not cached" if self.needs_download() else f"cached in {self.top}"
        return (
            f"MicroPython {pins['release']}'s source, with {', '.join(_SUBMODULES[self.port])}:"
            f" {pins['source']['url']} (size not known,"
            f" checked by commit {pins['source']['commit'][:12]}, {state})"
        )

    def fetch(self, dialogue: Dialogue) -> None:
        """The folder appears only when it is whole. A commit also fixes its submodules' commits."""
        if not self.needs_download():
            return
        pins = official.pins()
        tag, url, commit = pins["release"], pins["source"]["url"], pins["source"]["commit"]
        dialogue.say(f"Fetching MicroPython {tag}")
        self.top.parent.mkdir(parents=True, exist_ok=True)
        with drafting(self.top) as draft:
            _git(draft.parent, "clone", "--depth=1", f"--branch={tag}", url, draft.name)
            if (found := _git(draft, "rev-parse", "HEAD")) != commit:
                raise UserError(
                    f"{tag} of {url} is commit {found[:12]}, not {commit[:12]}, and was discarded;"
                    f" try again on another network, {_BY_HAND}"
                )
            _git(draft, "submodule", "update", "--init", "--depth=1", *_SUBMODULES[self.port])


def pinned_release() -> tuple[int, ...]:
    return tuple(map(int, official.pins()["release"].removeprefix("v").split(".")[:2]))


def find(port: str) -> Checkout:
    if not (name := os.environ.get("MICROPY_DIR")):
        folder = f"micropython-{official.pins()['source']['commit'][:12]}-{port}"
        return Checkout(port, user_cache() / "downloads" / folder, pinned_release(), pinned=True)
    top = Path(name).expanduser().resolve()
    header = top / "py" / "mpconfig.h"
    if not (header.is_file() and (top / "ports" / port / "Makefile").is_file()):
        raise UserError(f"MICROPY_DIR={name} is not a MicroPython checkout; correct it")
    text = header.read_text(errors="replace")
    release = tuple(map(int, re.findall(r"#define MICROPY_VERSION_M(?:AJ|IN)OR +\(?(\d+)", text)))
    if release < _OLDEST_RELEASE:
        raise UserError(f"the MicroPython in {top} is too old; check out v1.25.0 or newer")
    if empty := [folder for folder in _SUBMODULES[port] if not any((top / folder).glob("*"))]:
        command = shlex.join(["git", "-C", str(top), "submodule", "update", "--init", *empty])
        raise UserError(f"MicroPython's submodules are missing; run `{command}`")
    return Checkout(port, top, release, pinned=False)


def _git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(
        ["git", *arguments],
        cwd=folder,
        env=os.environ | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"} | _GIVE_UP_WHEN_SILENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        reason = re.search(r"^(?:fatal|error): (.+)", done.stderr, re.MULTILINE)
        raise UserError(
            f"cannot fetch MicroPython {official.pins()['release']}"
            f" ({reason[1].strip()[:200] if reason else 'git was stopped'}); try again, {_BY_HAND}"
        )
    return done.stdout.strip()
