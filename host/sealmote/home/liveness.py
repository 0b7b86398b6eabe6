"""Logs the nodes that are enrolled, revoked, fall silent or return."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from ..store import database
from ..store.status import node_statuses
from ..support.errors import UserError
from .folder import Home
from .settings import NodeSettings

_log = logging.getLogger(__name__)
_MISSED_READINGS = 3
_LEAST_SILENCE_S = 60
_MOST_NAMED = 8


@dataclass
class _Node:
    contact_at: int | None
    heard_s: float
    silent: bool = False


class Attendance:
    """Silence is timed by the caller's steady clock, so setting the date silences nobody."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._changed_ns: tuple[int, int] | None = None
        self._enrolled: Mapping[str, NodeSettings] | None = None
        self._nodes: dict[str, _Node] = {}

    def check(self, now_s: float) -> None:
        enrolled = self._follow_enrolment()
        with database.reading(self._home.store_file) as db:
            statuses = node_statuses(db)
        fallen, returned = [], defaultdict(list)
        for name, settings in enrolled.items():
            contact_at = statuses[name].last_contact_at if name in statuses else None
            node = self._nodes.setdefault(name, _Node(contact_at, now_s))
            patience_s = max(_MISSED_READINGS * settings.interval_s, _LEAST_SILENCE_S)
            if contact_at != node.contact_at:
                if node.silent:
                    returned[round((now_s - node.heard_s) / 60)].append(name)
                self._nodes[name] = _Node(contact_at, now_s)
            elif contact_at and not node.silent and now_s - node.heard_s > patience_s:
                node.silent = True
                fallen.append(name)
        if fallen:
            _log.warning("%s fell silent; check power and Wi-Fi", _listed(fallen))
        for minutes, names in returned.items():
            _log.info("%s returned after %d min", _listed(names), minutes)

    def _follow_enrolment(self) -> Mapping[str, NodeSettings]:
        home, before = self._home, self._enrolled
        changed_ns = home.settings_file.stat().st_ctime_ns, home.keys_folder.stat().st_ctime_ns
        if before is not None and changed_ns == self._changed_ns:
            return before
        self._changed_ns = changed_ns
        enrolled = self._enrolled = {
            name: node for name, node in home.settings().nodes.items() if _has_key(home, name)
        }
        if before is not None:
            if added := [name for name in enrolled if name not in before]:
                _log.info("%s enrolled", _listed(added))
            if removed := [name for name in before if name not in enrolled]:
                _log.info("%s revoked or removed", _listed(removed))
        self._nodes = {name: node for name, node in self._nodes.items() if name in enrolled}
        return enrolled


def _has_key(home: Home, name: str) -> bool:
    try:
        return home.key_path(name).exists() and bool(home.key_file(name).keys)
    except UserError:  # a damaged key, which the observer reports
        return False


def _listed(names: list[str]) -> str:
    others = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {others} more" * (others > 0)
