"""Checks and replaces a board's files, so that a power cut leaves each one whole, old or new."""

import binascii
import hashlib
import os

_FOLDER = 0x4000  # in a file's mode


def _mode(path: str) -> int:
    """0 if there is no such file."""
    try:
        return os.stat(path)[0]
    except OSError:
        return 0


def _remove(path: str) -> None:
    if _mode(path) & _FOLDER:
        for name in os.listdir(path):
            _remove(path + "/" + name)
        os.rmdir(path)
    elif _mode(path):
        os.remove(path)


def hashes(paths: list[str]) -> dict[str, str]:
    """The SHA-256 of each file that is at one of the paths, or under it."""
    found = {}
    for path in paths:
        if _mode(path) & _FOLDER:
            found.update(hashes([path + "/" + name for name in os.listdir(path)]))
        elif _mode(path):
            digest = hashlib.sha256()
            with open(path, "rb") as file:
                while block := file.read(256):
                    digest.update(block)
            found[path] = binascii.hexlify(digest.digest()).decode()
    return found


def pieces(path: str) -> list[str]:
    """The file in Base64, in pieces that a small heap has room for."""
    found = []
    with open(path, "rb") as file:
        while block := file.read(384):
            found.append(binascii.b2a_base64(block).decode())
    return found


def clear(paths: list[str], new_folders: list[str]) -> None:
    for path in paths:
        _remove(path)
    for path in new_folders:
        if not _mode(path):
            os.mkdir(path)


def rename_drafts(names: list[str], suffix: str) -> dict[str, str]:
    """Returns the hash of the last. A draft that is gone was renamed by an earlier attempt."""
    for name in names:
        if _mode(name + suffix):
            os.rename(name + suffix, name)
    return hashes(names[-1:])


def swap(forms: list[str], target: str, draft: str) -> None:
    """Puts a package in lib, in place of all its `forms`: a folder, a .py and a .mpy.

    The top folder comes before lib on the import path. The old package serves from there while
    lib changes, and only renames, which are atomic, decide what an import finds.
    """
    waste = "lib/.waste"
    if _mode(draft):
        for name in forms:
            if any(map(_mode, forms)):
                _remove("lib/" + name)
            elif _mode("lib/" + name):
                os.rename("lib/" + name, name)
        os.rename(draft, target)
    for name in reversed(forms):
        _remove(waste)
        if _mode(name):
            os.rename(name, waste)
    _remove(waste)
