"""How what a node has stands to what the home wants."""

import functools
import sqlite3
from dataclasses import dataclass, field
from typing import Any

from sealnode import VERSION

from ..store import installs
from ..store.installs import Install
from ..store.status import NodeStatus
from ..support.errors import UserError
from . import manifests, silence
from .folder import Home
from .keys import Key
from .manifests import PACKAGES, Manifest, Place, Target
from .settings import Bus, Profile, Settings, Updates
from .update_queue import Given

CURRENT, OUTDATED, WAITING = "current", "outdated", "waiting"
ON_TRIAL, GONE_BACK, NEEDS_CABLE = "on trial", "gone back", "needs a cable"
WHOLE = "all that it has, since the home has no record of that"


def read_once(home: Home, settings: Settings | None = None) -> Home:
    """That home, for questions about many nodes, with each of its settings files read once."""
    once: Any = Home(home.folder)
    for name in "settings", "secrets", "serving":
        setattr(once, name, functools.cache(getattr(once, name)))
    if settings:
        once.settings = lambda: settings
    found: Home = once
    return found


@dataclass
class Standing:
    """With no `state`, nothing has been put on the node. With no `target`, no update can be."""

    state: str | None = None
    changes: list[str] = field(default_factory=list)
    cause: str | None = None  # of going back, or of the home's files not saying what is wanted
    cable: str | None = None  # why it needs one, if only for a part
    sent_bytes: int | None = None
    total_bytes: int | None = None
    target: Target | None = None
    key: Key | None = None
    had: Manifest | None = None
    mark: str = ""

    def shown(self) -> dict[str, Any]:
        public = "state", "changes", "cause", "cable", "sent_bytes", "total_bytes"
        return {name: getattr(self, name) for name in public} | {"words": self.words()}

    def words(self) -> str | None:
        changes = ", ".join(self.changes)
        sent = (
            f", {self.sent_bytes:,} of {self.total_bytes:,} bytes sent" if self.sent_bytes else ""
        )
        said = {
            OUTDATED: f"outdated: {self.cause or changes}",
            WAITING: f"its update is waiting{sent}: {changes}",
            ON_TRIAL: f"its update is on trial: {changes}",
            GONE_BACK: f"gone back from its update: {self.cause}",
            CURRENT: CURRENT,
        }.get(self.state or "")
        return (
            "; ".join(filter(None, (said, self.cable and f"needs a cable: {self.cable}"))) or None
        )


def standing(home: Home, db: sqlite3.Connection, name: str, status: NodeStatus) -> Standing:
    keys, given, install = home.key_file(name).keys, home.updates.given(name), installs.of(db, name)
    if not keys:
        return Standing()
    key = next((each for each in keys if each.id == install.key_id), None)
    mark = (install.mark or b"").hex() if key else given.by_cable
    if mark is None and not (keys[0].holder and status.last_contact_at):
        return Standing()
    found = Standing(key=key or keys[0], had=given.manifests.get(mark or ""), mark=mark or "")
    target = Target.of(bytes.fromhex(found.mark))
    found.cable = _bar(home, db, name, status, target, found.had)
    if found.cable or not target:
        found.state = NEEDS_CABLE
        return found
    found.target = target
    try:
        _compare(home, name, status, found, target)
    except UserError as error:
        found.state, found.cause = OUTDATED, str(error)
    _follow(home, name, found, given, install)
    return found


def allowed(wanted: Manifest, had: Manifest | None, target: Target) -> Manifest:
    """What a node that refuses code will have, when it has taken the rest."""
    if target.updates is Updates.ALL or had is None:
        return wanted
    code = (*PACKAGES, "app")
    return {k: v for k, v in wanted.items() if k not in code} | {
        k: had[k] for k in code if k in had
    }


def _bar(
    home: Home,
    db: sqlite3.Connection,
    name: str,
    status: NodeStatus,
    target: Target | None,
    had: Manifest | None,
) -> str | None:
    """Why no update can help it."""
    node = home.node(name)
    refused_at = installs.last_bad_tag_at(db, name) or 0
    silent_s = silence.silent_after_s(node, node.interval_s)
    if status.last_contact_at and refused_at > status.last_contact_at + silent_s * 1e6:
        return "it calls with a key that the home lacks, as after a restore from before a new key"
    if not target:
        return "its code is too old to take updates, or is not Sealmote's"
    if (node.updates, node.lab) != (target.updates, target.lab):
        return "updates and lab are set when it is flashed"
    return None


def _compare(home: Home, name: str, status: NodeStatus, found: Standing, target: Target) -> None:
    assert found.key
    had = found.had
    settings = manifests.wanted_settings(home, name, found.key, target)
    wanted = manifests.manifest_of(home, name, found.key, target, settings)
    if manifests.mark_of(wanted, found.key, target).hex() == found.mark:
        had = found.had = wanted
    found.changes = manifests.in_words(had, allowed(wanted, had, target)) if had else [WHOLE]
    is_frozen = target.place is Place.BOARD and not target.has_node_as_files
    differs = not had or manifests.differences(had, wanted)
    bar = None
    if target.updates is Updates.NONE:
        bar = "it was flashed to refuse every update"
    elif any(each["profile"] != Profile.SEALED for each in (wanted, had or wanted)):
        bar = "an update needs the sealed profile, before and after"
    elif (
        is_frozen
        and had
        and not target.is_emulated
        and had["bus"] != wanted["bus"] == Bus.SIMULATED
    ):
        bar = "the simulated sensor is frozen into an image"
    elif target.updates is Updates.SETTINGS and not had:
        bar = "it refuses code, and the home has no record of what it has"
    if bar:
        found.target, found.changes = None, []
        found.cable = bar if differs else None
    elif had and allowed(wanted, had, target) != wanted:
        found.cable = "it was flashed to refuse code"
    if is_frozen and status.firmware not in (None, VERSION):
        found.cable = f"Sealmote {status.firmware} is frozen into its image, and this is {VERSION}"
    found.state = OUTDATED if found.changes else NEEDS_CABLE if found.cable else CURRENT


def _follow(home: Home, name: str, found: Standing, given: Given, install: Install) -> None:
    """What has become of the last update."""
    if not (last := given.last) or last["mark"] == found.mark:
        return
    is_answered = (install.update_id or b"").hex() == last["id"]
    if is_answered and install.cause is not None:
        if found.changes or last["has_new_key"]:
            found.state, found.cause = GONE_BACK, install.cause
    elif (waiting := home.updates.waiting(name)) and waiting.id.hex() == last["id"]:
        found.state = ON_TRIAL if install.trial_mark == waiting.mark else WAITING
        found.changes, found.cause, found.total_bytes = last["changes"], None, waiting.length
        found.sent_bytes = install.received_bytes if is_answered else 0
