"""Replaces packages in a board's lib, so that a power cut leaves each one whole, old or new."""

from collections.abc import Mapping

from . import board
from .remote import Remote

# In each folder of the import path, MicroPython takes the first of these (py/builtinimport.c).
_FORMS = ("", ".py", ".mpy")


def split(files: Mapping[str, bytes]) -> dict[str, dict[str, bytes]]:
    """The files of each folder or single module in lib, by its path."""
    packages: dict[str, dict[str, bytes]] = {}
    for name, content in files.items():
        packages.setdefault("/".join(name.split("/")[:2]), {})[name] = content
    return packages


def is_installed(remote: Remote, target: str, files: Mapping[str, bytes]) -> bool:
    """Whether the board has these files, no others among them, and none that shadow them."""
    places = [folder + form for folder in ("", "lib/") for form in _forms(target)]
    return bool(remote.call("files", "hashes", places) == board.hashes(files))


def install(remote: Remote, target: str, files: Mapping[str, bytes]) -> None:
    draft = target + board.DRAFT
    drafts = {draft + name.removeprefix(target): content for name, content in files.items()}
    board.upload(remote, drafts, [draft])
    remote.call("files", "swap", _forms(target), target, draft)


def _forms(target: str) -> list[str]:
    return [target.removeprefix("lib/").removesuffix(".mpy") + form for form in _FORMS]
