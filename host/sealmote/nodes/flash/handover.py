"""Moving a node to a new key, so that the observer accepts whichever one the board holds."""

from collections.abc import Mapping

from sealnode import counters
from sealnode.settings_types import WifiCredentials

from ...home.folder import Home
from ...home.keys import Key, KeyFile
from ...home.manifests import Target
from ...home.provisioning import encode, node_file
from ...support.errors import UserError
from .. import cabling
from . import board
from .remote import Remote


def give_key(
    home: Home,
    name: str,
    remote: Remote,
    held: int | None,
    address: str,
    wifi: WifiCredentials,
    program: Mapping[str, bytes],
    target: Target,
) -> Key:
    """`held` is the generation of the key that is on the board now, whichever node's it is."""
    key = _add(home, name, held)
    try:
        mark, manifest = cabling.describe(home, name, key, target)
        files = {
            counters.file_name(key.generation): counters.encode(boot=0, reserved=0),
            **program,
            # Last, because its arrival is what changes the key.
            "node.json": encode({**node_file(home, name, key, address, wifi), "mark": mark}),
        }
        board.stage(remote, files)
    except BaseException:
        _withdraw(home, name, key)
        raise
    board.switch(remote, files)  # if this fails, the board may hold either key, so both stay
    with home.editing():
        key_file = home.key_file(name)
        if key not in key_file.keys:
            raise UserError(f"{name} was revoked while it was being flashed; flash it again")
        KeyFile(key_file.generation, (key,)).save(home.key_path(name))
        cabling.note(home, name, mark, manifest)
    return key


def _add(home: Home, name: str, held: int | None) -> Key:
    with home.editing():
        unused = home.unused_key(name)
        # Sharing a counters file with the board's present key would set that key's count to zero.
        key = Key(unused.generation + (unused.generation == held), unused.secret, "board")
        used = tuple(each for each in home.key_file(name).keys if each != unused)
        KeyFile(key.generation, (*used, key)).save(home.key_path(name))
    return key


def _withdraw(home: Home, name: str, key: Key) -> None:
    with home.editing():
        key_file = home.key_file(name)
        if key in key_file.keys:
            others = tuple(each for each in key_file.keys if each != key)
            remaining = KeyFile(key_file.generation, others) if others else key_file.replaced()
            remaining.save(home.key_path(name))
