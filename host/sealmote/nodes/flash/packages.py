"""Replaces packages in a board's lib, so that a power cut leaves each one whole, old or new."""

import hashlib
from collections.abc import Mapping

from . import board
from .remote import Remote

# In each folder of the import path, MicroPython takes the first of these (py/builtinimport.c).
_FORMS = ("", ".py", ".mpy")
_LIST = """\
def _files(path):
    if _is_folder(path):
        return [file for name in os.listdir(path) for file in _files(path + "/" + name)]
    return [path] if _exists(path) else []
answer({file: _hash(file) for path in %r for file in _files(path)})
"""
# The top folder comes before lib on the import path. The old package serves from there while lib
# changes, and only renames, which are atomic, decide what an import finds. Safe to run again.
_SWAP = """\
def _swap(forms, target, draft, waste):
    if _exists(draft):
        for name in forms:
            if any(_exists(each) for each in forms):
                _remove("lib/" + name)
            elif _exists("lib/" + name):
                os.rename("lib/" + name, name)
        os.rename(draft, target)
    for name in reversed(forms):
        _remove(waste)
        if _exists(name):
            os.rename(name, waste)
    _remove(waste)
_swap(*%r)
"""


def split(files: Mapping[str, bytes]) -> dict[str, dict[str, bytes]]:
    """The files of each folder or single module in lib, by its path."""
    packages: dict[str, dict[str, bytes]] = {}
    for name, content in files.items():
        packages.setdefault("/".join(name.split("/")[:2]), {})[name] = content
    return packages


def is_installed(remote: Remote, target: str, files: Mapping[str, bytes]) -> bool:
    """Whether the board has these files, no others among them, and none that shadow them."""
    places = [folder + form for folder in ("", "lib/") for form in _forms(target)]
    wanted = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return bool(remote.ask(board.FILE_TOOLS + _LIST % places, 60) == wanted)


def install(remote: Remote, target: str, files: Mapping[str, bytes]) -> None:
    draft = target + board.DRAFT
    drafts = {draft + name.removeprefix(target): content for name, content in files.items()}
    board.upload(remote, drafts, [draft])
    remote.run(swap_script(target), 60)


def swap_script(target: str) -> str:
    return board.FILE_TOOLS + _SWAP % [_forms(target), target, target + board.DRAFT, "lib/.waste"]


def _forms(target: str) -> list[str]:
    return [target.removeprefix("lib/").removesuffix(".mpy") + form for form in _FORMS]
