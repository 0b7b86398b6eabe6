"""Follows a home's settings and key files, for all that run while commands change them."""

import os
from functools import partial

from ..support.errors import UserError
from ..support.watched import Watched
from .folder import Home
from .keys import KeyFile
from .renames import Renames
from .settings import NODE_NAME, Settings

_SWEEP_NODES = 16  # frames wait meanwhile, and a thousand files at once would show in their hold


def watched_settings(home: Home) -> Watched[Settings]:
    return Watched(home.settings_file, home.settings, Settings())


class HomeWatcher:
    """`keys` has each node that has a key file. One thread at a time may use a watcher."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._names = Watched[list[str]](home.keys_folder, self._list_names, [])
        self._unswept: list[str] = []
        self.settings = watched_settings(home)
        path = home.renames_file
        self._renames = Watched(path, partial(Renames.load, path), Renames())
        self.keys: dict[str, Watched[KeyFile]] = {}

    def refresh(self) -> bool:
        """Commands replace files whole, which this sees at once. Returns whether it read any."""
        if listed := self._names.refresh():
            self.keys = {name: self._key(name) for name in self._names.value}
        changed = self.settings.refresh() or listed
        if changed:  # after the settings, since a rename writes it before them
            self._renames.refresh()
        return changed

    @property
    def renames(self) -> Renames:
        return self._renames.value.in_force(self.settings.value.nodes)

    def sweep(self) -> list[str]:
        """Catches a key file that was edited in place, a few at a time. Returns their nodes."""
        self._unswept = self._unswept or list(self.keys)
        names, self._unswept = self._unswept[:_SWEEP_NODES], self._unswept[_SWEEP_NODES:]
        names = [name for name in names if name in self.keys]
        for name in names:
            self.keys[name].refresh()
        return names

    def read(self) -> None:
        """Both of those, for a reader that has no answer until the home has been read once."""
        self.refresh()
        self.sweep()
        for each in self.settings, self._names:
            if not each.has_loaded:
                raise UserError(each.fault)

    def key_state(self, name: str) -> str:
        if not (key := self.keys.get(name)):
            return "no key"
        if key.fault:
            return "damaged key"
        return "enrolled" if key.value.keys else "revoked"

    def _list_names(self) -> list[str]:
        folder = self._home.keys_folder
        files = [name.partition(".") for name in os.listdir(folder)] if folder.exists() else []
        return [name for name, _, suffix in files if suffix == "json" and NODE_NAME.fullmatch(name)]

    def _key(self, name: str) -> Watched[KeyFile]:
        if not (key := self.keys.get(name)):
            path = self._home.key_path(name)
            key = Watched(path, partial(KeyFile.load, path), KeyFile())
        key.refresh()
        return key
