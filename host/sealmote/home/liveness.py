"""Logs the nodes that are enrolled, revoked, fall silent or return."""

import logging
from collections import defaultdict
from dataclasses import dataclass

from ..store import database
from .folder import Home
from .overview import Overview

_log = logging.getLogger(__name__)
_MOST_NAMED = 8


@dataclass
class _Node:
    contact_at: int | None
    heard_s: float
    silent: bool = False


class LivenessLog:
    """Silence is timed by the caller's steady clock, so setting the date silences nobody."""

    def __init__(self, home: Home) -> None:
        self._store_file, self._overview = home.store_file, Overview(home)
        self._nodes: dict[str, _Node] | None = None

    def check(self, now_s: float) -> None:
        with database.reading(self._store_file) as db:
            views = self._overview.read(db)
        enrolled = {name: view for name, view in views.items() if view.key_state == "enrolled"}
        before, self._nodes = self._nodes, {}
        if before is not None:
            if added := [name for name in enrolled if name not in before]:
                _log.info("%s enrolled", _listed(added))
            if removed := [name for name in before if name not in enrolled]:
                _log.info("%s revoked or removed", _listed(removed))
        fallen, returned = [], defaultdict(list)
        for name, view in enrolled.items():
            contact_at = view.status.last_contact_at
            node = self._nodes[name] = (before or {}).get(name) or _Node(contact_at, now_s)
            if contact_at != node.contact_at:
                if node.silent:
                    returned[round((now_s - node.heard_s) / 60)].append(name)
                self._nodes[name] = _Node(contact_at, now_s)
            elif contact_at and not node.silent and now_s - node.heard_s > view.silent_after_s:
                node.silent = True
                fallen.append(name)
        if fallen:
            _log.warning("%s fell silent; check power and Wi-Fi", _listed(fallen))
        for minutes, names in returned.items():
            _log.info("%s returned after %d min", _listed(names), minutes)


def _listed(names: list[str]) -> str:
    named, others = ", ".join(names[:_MOST_NAMED]), len(names) - _MOST_NAMED
    return f"{named} and {others} more" if others > 0 else named
