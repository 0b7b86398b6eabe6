"""`sealmote node update` and `sealmote node rename`."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from ..home.folder import Home
from ..home.update_state import CURRENT, GONE_BACK, ON_TRIAL, WAITING, Standing
from ..nodes import renaming, updating
from ..support.errors import UserError
from .options import HERE, HomeOption, JsonOption, argument, switch
from .output import home_flag, print_json

Wait = Annotated[bool, switch("--wait", "Succeed only when the node runs the update.")]
_STEPS = 10  # lines of progress for one node


def update(
    names: Annotated[list[str] | None, argument("NODE...", "The nodes' names.")] = None,
    every: Annotated[bool, switch("--all", "Every node, after one has passed its trial.")] = False,
    new_key: Annotated[bool, switch("--new-key", "Replace its key too.")] = False,
    wait: Wait = False,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Send nodes their changed settings, app and code, over the air."""
    if bool(names) == every:
        raise typer.BadParameter("name some nodes, or give --all")
    opened = Home.open(home)
    chosen = updating.in_order_of_trying(opened) if every else list(dict.fromkeys(names or ()))
    _Run(opened, as_json).all_of(chosen, new_key, wait, one_first=every)


def rename(
    old: Annotated[str, argument("OLD", "The node's name.")],
    new: Annotated[str, argument("NEW", "Its new one.")],
    wait: Wait = False,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Rename a node. Its readings and its device in Home Assistant follow."""
    renaming.rename(opened := Home.open(home), old, new)
    if opened.power_file.exists():
        from ..lab.power import store

        store.rename(opened.power_file, old, new)
    run = _Run(opened, as_json)
    run.say(f"Renamed {old} to {new}. Until it has that name, it is still heard as {old}.")
    run.all_of([new] if opened.key_file(new).keys else [], False, wait, is_optional=True)


class _Run:
    def __init__(self, home: Home, as_json: bool) -> None:
        self._home, self._as_json = home, as_json
        self._found: dict[str, Standing] = {}
        self._steps: dict[str, object] = {}

    def say(self, line: str) -> None:
        print(line, file=sys.stderr if self._as_json else sys.stdout, flush=True)

    def all_of(
        self,
        names: Sequence[str],
        new_key: bool,
        wait: bool,
        one_first: bool = False,
        is_optional: bool = False,
    ) -> None:
        """Unless it `is_optional`, a node that is named and can take no update is a failure."""
        for name in names:
            self._home.node(name)
        found = self._found = updating.standings(self._home, names)
        for name in names:
            updating.check(self._home, name, found[name])
        barred = [
            n for n in names if not found[n].target and (new_key or found[n].state != CURRENT)
        ]
        awaited, stopped_at = [], None
        for name in names:
            if not self._queue(name, new_key):
                continue
            if one_first and not self._steps:
                self.say(f"Waiting for {name}, before any other.")
                self._await([name])
                if found[name].state == GONE_BACK:
                    stopped_at = name
                    break
            else:
                awaited.append(name)
        if wait:
            self._await(awaited)
        elif awaited:
            self.say(f"To follow it: sealmote node list{home_flag(self._home.folder)}")
        if self._as_json:
            print_json({"nodes": [{"node": name} | found[name].shown() for name in names]})
        if stopped_at:
            raise UserError(f"{stopped_at}: {found[stopped_at].words()}; no other was updated")
        for name in names:
            has_failed = wait and found[name].state not in (CURRENT, None)
            if has_failed or (name in barred and not (one_first or is_optional)):
                raise UserError(f"{name}: {_words(found[name], new_key)}")

    def _queue(self, name: str, new_key: bool) -> bool:
        """Returns whether an update now waits for it."""
        updating.queue(self._home, name, self._found[name], new_key)
        found = self._found[name] = updating.standings(self._home, [name])[name]
        if not (is_queued := found.state in (WAITING, ON_TRIAL)):
            self.say(f"{name}: {_words(found, new_key)}")
            return False
        self.say(f"{name} will get {found.total_bytes:,} bytes at its next contact:")
        for change in found.changes:
            self.say(f"- {change}")
        if found.cable:
            self.say(f"The rest needs a cable: {found.cable}")
        if "a new key" in found.changes:
            self.say("Back the home up afterwards: an older backup will lack this key.")
        return is_queued

    def _await(self, names: Sequence[str]) -> None:
        if names and not self._home.is_served():
            self.say("Nothing is delivered until `sealmote serve` runs. Ctrl-C leaves it queued.")
        for name, found in updating.outcomes(self._home, names, self._show_progress):
            self._found[name], self._steps[name] = found, found.state
            self.say(f"{name}: {found.words()}")

    def _show_progress(self, name: str, found: Standing) -> None:
        sent, total = found.sent_bytes or 0, found.total_bytes or 1
        step = found.state if found.state == ON_TRIAL else _STEPS * sent // total
        if step != self._steps.get(name, 0):
            self.say(f"{name}: {ON_TRIAL if step == ON_TRIAL else f'{sent / total:.0%} sent'}")
        self._steps[name] = step


def _words(found: Standing, new_key: bool) -> str:
    if new_key and found.state == CURRENT and not found.target:
        return "needs a cable: it takes no update, and so no new key"
    return found.words() or "it has not been flashed or run yet, which will give it all"
