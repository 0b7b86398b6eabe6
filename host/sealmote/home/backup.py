"""A copy of a home that may be running. The copy is itself a home."""

import dataclasses
import os
import shutil
import tempfile
from contextlib import nullcontext, suppress
from pathlib import Path

from ..store import database
from ..support.errors import UserError
from ..support.files import flush_folder, is_on_read_only_disk, write_private
from .folder import Home
from .keys import KeyFile


def back_up(home: Home, destination: Path) -> list[str]:
    """The folder appears whole or not at all. Returns the files in it.

    nodes/ is left out on purpose: counters that went back in time would repeat under their key.
    So is keys/updates/: an old update must not go out again after a restore.
    """
    if home.owns(destination):
        raise UserError(f"{destination} is one of the home's own folders; choose another")
    _refuse_existing(destination)
    if not destination.parent.is_dir():
        raise UserError(f"{destination.parent} is not a folder; make it, or mount its disk")
    draft = _draft_beside(destination)
    try:
        # The store goes first, so that it names no generation that the keys have not reached.
        for source in home.store_file, home.power_file:
            if source.exists():
                database.copy(source, draft.folder / source.name)
        with nullcontext() if is_on_read_only_disk(home.folder) else home.editing():
            _copy_keys(home, draft)
            _copy_settings(home, draft)
        _refuse_existing(destination)
        draft.folder.rename(destination)
    except BaseException:
        shutil.rmtree(draft.folder)
        raise
    flush_folder(destination.parent)
    files = (path for path in destination.rglob("*") if path.is_file())
    return sorted(path.relative_to(destination).as_posix() for path in files)


def _draft_beside(destination: Path) -> Home:
    try:
        folder = tempfile.mkdtemp(dir=destination.parent, prefix=".", suffix=".unfinished")
    except OSError as error:
        raise UserError(
            f"cannot make {destination}: {error.strerror}; choose a place that you can write to"
        ) from None
    return Home(Path(folder))


def _refuse_existing(destination: Path) -> None:
    if os.path.lexists(destination):
        raise UserError(f"{destination} exists already; name a new folder")


def _copy_keys(home: Home, draft: Home) -> None:
    draft.keys_folder.mkdir(mode=0o700)
    for path in home.keys_folder.glob("[!.]*.json"):
        saved = KeyFile.load(path)
        # A key that is unused today may be on a board by the time of a restore.
        keys = (dataclasses.replace(key, holder=key.holder or "unknown") for key in saved.keys)
        KeyFile(saved.generation, tuple(keys)).save(draft.keys_folder / path.name)


def _is_within(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _copy_settings(home: Home, draft: Home) -> None:
    settings = home.settings()
    names = [".gitignore", "keys/home-assistant.id", "keys/renames.list", "secrets.toml"]
    names.append(home.settings_file.name)
    for section in (settings.broker, settings.home_assistant, settings.feed):
        if section and section.ca_file and _is_within(section.ca_file):
            names.insert(0, section.ca_file)
    for node in settings.nodes.values():
        if node.app and _is_within(node.app):
            app = home.folder / node.app
            files = [app] if app.is_file() else filter(Path.is_file, app.rglob("*"))
            kept = (file for file in files if not home.owns(file) and file.suffix != ".pyc")
            names += [file.relative_to(home.folder).as_posix() for file in kept]
    for name in names:
        with suppress(FileNotFoundError):
            content = (home.folder / name).read_bytes()
            (draft.folder / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(draft.folder / name, content)
