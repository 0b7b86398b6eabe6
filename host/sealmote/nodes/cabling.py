"""Notes what is put on a node directly, so that later updates can bring only what differs."""

from collections.abc import Mapping

from ..home import manifests
from ..home.folder import Home
from ..home.keys import Key
from ..home.manifests import Manifest, Target
from ..home.update_queue import Given


def describe(
    home: Home, name: str, key: Key, target: Target, changes: Mapping[str, object] = {}
) -> tuple[str, Manifest]:
    """The mark for its node.json, and what that stands for."""
    settings = manifests.wanted_settings(home, name, key, target) | dict(changes)
    manifest = manifests.manifest_of(home, name, key, target, settings)
    return manifests.mark_of(manifest, key, target).hex(), manifest


def note(home: Home, name: str, mark: str, manifest: Manifest) -> None:
    """It takes the place of any update that waits. The caller holds the lock for editing."""
    home.updates.erase(name)
    home.updates.save_given(name, Given({mark: manifest}, by_cable=mark))
    home.settle_name(name)
