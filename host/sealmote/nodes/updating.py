"""Queues the difference between what a node has and what the home wants."""

import secrets
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ..home import manifests, node_code
from ..home.folder import Home
from ..home.keys import Key, KeyFile
from ..home.manifests import PACKAGES, Manifest, Target
from ..home.provisioning import app_files, encode
from ..home.update_queue import Given
from ..home.update_state import (
    ON_TRIAL,
    WAITING,
    WHOLE,
    Standing,
    allowed,
    read_once,
    standing,
)
from ..store import database
from ..store.status import NodeStatus, node_statuses
from ..support.errors import UserError
from .exporting import CARRIED
from .flash import library

_POLL_S = 0.2
# All that node.json may lack. A node of which the home has no record is told to drop those.
_OPTIONAL = (
    "app",
    "no_bme280",
    "humidity_follows_offset",
    "username",
    "password",
    "ways",
    "way_ms",
)


def standings(home: Home, names: Sequence[str]) -> dict[str, Standing]:
    once = read_once(home)
    with database.reading(home.store_file) as db:
        statuses = node_statuses(db)
        return {n: standing(once, db, n, statuses.get(n) or NodeStatus()) for n in names}


def in_order_of_trying(home: Home) -> list[str]:
    """Every node that has a key. Those that will answer soonest come first."""
    nodes = home.settings().nodes
    with database.reading(home.store_file) as db:
        statuses = node_statuses(db)

    def wait_s(name: str) -> float:
        heard_at = statuses.get(name, NodeStatus()).last_contact_at or 0
        silent_s = time.time() - heard_at / 1e6
        return max(silent_s, nodes[name].interval_s) + 86_400 * nodes[name].lab

    return sorted((name for name in nodes if home.key_file(name).keys), key=wait_s)


def check(home: Home, name: str, found: Standing) -> None:
    """Refuses what would fail later, before anything is queued for any node."""
    app_files(home, home.node(name))
    if not (keys := home.key_file(name).keys):
        raise UserError(f"{name} has no key; give it one with `sealmote node add {name}`")
    if keys[-1].holder == CARRIED:
        raise UserError(f"{name} was exported to here; update it from the observer's home")
    if found.target and found.key:
        manifests.wanted_settings(home, name, found.key, found.target)


def queue(home: Home, name: str, found: Standing, new_key: bool) -> None:
    """Replaces any update that waits. With nothing to bring, it only withdraws that one."""
    target, held = found.target, found.key
    if not (target and held):
        return
    with home.editing():
        given, key_file = home.updates.given(name), home.key_file(name)
        if held not in key_file.keys:
            raise UserError(f"{name}'s key has just changed; run this again")
        waiting = home.updates.waiting(name) if found.state in (WAITING, ON_TRIAL) else None
        # The node may have that one already, so its key goes along.
        coming = waiting.generation if waiting else held.generation
        key = next((each for each in key_file.keys if each.generation == coming), held)
        if new_key and key == held:
            highest = max(key_file.generation, database.highest_generation(home.store_file, name))
            key = Key(highest + 1, secrets.token_bytes(len(held.secret)), held.holder)

        settings = manifests.wanted_settings(home, name, key, target)
        manifest = allowed(
            manifests.manifest_of(home, name, key, target, settings), found.had, target
        )
        mark = manifests.mark_of(manifest, key, target)
        if waiting and waiting.mark == mark:
            return
        known = given.manifests if waiting else {}
        known |= {found.mark: found.had} if found.had else {}
        under_held = manifests.manifest_of(
            home, name, held, target, manifests.wanted_settings(home, name, held, target)
        )
        changes = [WHOLE]
        if found.had:
            changes = manifests.in_words(found.had, allowed(under_held, found.had, target))
        changes += ["a new key"] * (key != held)
        if not changes:
            home.updates.erase(name)
            home.updates.save_given(name, Given(known, given.by_cable))
            return

        differing = {k for had in known.values() for k in manifests.differences(had, manifest)}
        if not found.had:
            differing = {*manifest, *_OPTIONAL} - {"updates", "lab"}
        patch = {k: settings[k] for k in differing & settings.keys() & manifest.keys()}
        patch |= {"mark": mark.hex(), "trial_ms": round(home.node(name).trial_s * 1000)}
        if key != held:
            patch |= {"key": key.secret.hex(), "seed": secrets.token_hex(32)}
        unset = sorted(differing - manifest.keys() - set(PACKAGES))
        body = pack(patch, unset, _files(home, name, target, manifest, differing))

        if key not in key_file.keys:
            KeyFile(key.generation, (*key_file.keys, key)).save(home.key_path(name))
        update_id = secrets.token_bytes(8)
        last = {"id": update_id.hex(), "mark": mark.hex(), "changes": changes}
        last_with_key = last | {"has_new_key": key != held}
        known[mark.hex()] = manifest
        home.updates.save_given(name, Given(known, given.by_cable, last_with_key))
        home.updates.add(name, update_id, mark, key.generation, body)


def pack(patch: Mapping[str, Any], unset: list[str], files: Mapping[str, bytes]) -> bytes:
    """As docs/reference/protocol.md describes an update."""
    parts = [encode({"set": patch, "unset": unset}), b"\n"]
    for path, content in files.items():
        parts += [encode([path.removeprefix("lib/"), len(content)]), b"\n", content]
    return b"".join(parts)


def outcomes(
    home: Home, names: Sequence[str], on_progress: Callable[[str, Standing], None]
) -> Iterator[tuple[str, Standing]]:
    """Yields each when its update has ended, however long that takes."""
    left = list(names)
    while left:
        # First, since the observer erases an update after all else that it does about it.
        unerased = {name for name in left if home.updates.waiting(name)}
        for name, found in standings(home, left).items():
            if found.state in (WAITING, ON_TRIAL):
                on_progress(name, found)
            elif name not in unerased or not found.target:
                left.remove(name)
                yield name, found
        time.sleep(_POLL_S * bool(left))


def _files(
    home: Home, name: str, target: Target, manifest: Manifest, differing: set[str]
) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    sent = differing & manifest.keys()
    if "sealapp" in sent:
        files |= app_files(home, home.node(name))
    if "sealnode" in sent:
        files |= library.node_files(target.extras(manifest["bus"]))
    if "sealcrypto" in sent:
        files |= node_code.native_package(node_code.ARCHITECTURES[target.native_architecture])
    return files
