"""Renames a node in the home. The observer takes it by its old name until it has the new one."""

import time

from ..home.folder import Home
from ..home.renames import Rename, Renames
from ..store import database, renaming
from ..support import checked_toml
from ..support.errors import UserError
from ..support.files import write_private
from .exporting import CARRIED

_OBSERVER_S = 10  # it needs a second


def rename(home: Home, old: str, new: str) -> None:
    home.node(old)
    new_key_path = home.key_path(new)
    with home.editing():
        listed, key_file = home.settings().nodes, home.key_file(old)
        renames = Renames.load(home.renames_file).in_force(listed)
        with database.reading(home.store_file) as db:
            has_history = renaming.knows(db, new)
        if new in listed or renames.aliases().get(new, old) != old:
            raise UserError(f"a node is called {new} already; choose another name")
        if has_history:
            raise UserError(f"the store has readings of an earlier {new}; choose another name")
        if any(key.holder == CARRIED for key in key_file.keys):
            raise UserError(f"{old} was exported to here; rename it in the observer's home")
        text = checked_toml.renamed(home.settings_file, "nodes", old, new)
        # Writing the settings is what decides. A kill before it leaves the old name in force.
        key_file.save(new_key_path)
        Renames((*renames.entries, Rename(old, new, True))).save(home.renames_file)
        write_private(home.settings_file, text)
        home.key_path(old).unlink(missing_ok=True)
        home.updates.move(old, new)
        if home.node_folder(old).exists():
            home.node_folder(old).rename(home.node_folder(new))
        if (lock := home.lock_file(f"node-{old}")).exists():  # a running node goes on holding it
            lock.replace(home.lock_file(f"node-{new}"))
    _rename_history(home, old, new)
    if not any(key.holder for key in key_file.keys):  # so no node will confirm it
        with home.editing():
            home.settle_name(new)


def _rename_history(home: Home, old: str, new: str) -> None:
    """A running observer does it by itself."""
    give_up_at = time.monotonic() + _OBSERVER_S
    while time.monotonic() < give_up_at:
        with database.reading(home.store_file) as db:
            if not renaming.knows(db, old):
                return
        try:
            lock = home.locked("observer", "", wait_s=0.1)
        except UserError:
            continue
        with lock:
            renaming.rename_unserved(home.store_file, old, new)
        return
