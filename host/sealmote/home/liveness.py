"""Logs the nodes that are enrolled, revoked, fall silent or return."""

import logging
from collections import defaultdict

from ..store import database
from ..support.clocks import stopwatch_us
from .folder import Home
from .overview import Overview

_log = logging.getLogger(__name__)
_MOST_NAMED = 8


class LivenessLog:
    """Each node gets its usual time to be heard after this starts."""

    def __init__(self, home: Home) -> None:
        self._store_file, self._overview = home.store_file, Overview(home)
        self._began_us = stopwatch_us()
        self._enrolled: list[str] | None = None
        self._silent: dict[str, int] = {}  # when each was last heard, by the stopwatch

    def check(self) -> None:
        with database.reading(self._store_file) as db:
            views = self._overview.read(db)
        enrolled = {name: view for name, view in views.items() if view.key_state == "enrolled"}
        if self._enrolled is not None:
            if added := sorted(enrolled.keys() - self._enrolled):
                _log.info("%s enrolled", _listed(added))
            if removed := [name for name in self._enrolled if name not in enrolled]:
                _log.info("%s revoked or removed", _listed(removed))
        self._enrolled, were_silent, self._silent = list(enrolled), self._silent, {}
        returned = defaultdict(list)
        for name, view in enrolled.items():
            heard_us = view.status.heard_us or 0
            if view.is_silent(self._began_us):
                self._silent[name] = heard_us
            elif name in were_silent and heard_us > were_silent[name]:
                returned[round((heard_us - were_silent[name]) / 60e6)].append(name)
        if fallen := [name for name in self._silent if name not in were_silent]:
            _log.warning("%s fell silent; check power and Wi-Fi", _listed(fallen))
        for minutes, names in returned.items():
            _log.info("%s returned after %d min", _listed(names), minutes)


def _listed(names: list[str]) -> str:
    named, others = ", ".join(names[:_MOST_NAMED]), len(names) - _MOST_NAMED
    return f"{named} and {others} more" if others > 0 else named
