"""Notices what a home's owner should know of: silent nodes, failed sensors and its own faults."""

import logging
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ..store import database
from ..support.clocks import stopwatch_us
from .folder import Home
from .overview import NodeView, Overview

_log = logging.getLogger(__name__)
_MOST_NAMED = 8


class Event(NamedTuple):
    kind: str
    message: str
    nodes: dict[str, NodeView]


class HostState(NamedTuple):
    has_broker: bool = True
    store_fault: str = ""


class Liveness:
    """Each node gets its usual time to be heard after this starts, and after a fault of the home.

    Nodes that change together make one event.
    """

    def __init__(
        self,
        home: Home,
        host_state: Callable[[], HostState] = HostState,
        tell: Callable[[Event], None] = lambda _: None,
    ) -> None:
        self._store_file, self._overview = home.store_file, Overview(home)
        self._host_state, self._tell, self._host = host_state, tell, HostState()
        self._began_us = stopwatch_us()
        self._enrolled: list[str] | None = None
        self._silent: dict[str, int] = {}  # when each was last heard, by the stopwatch
        self._failed: set[str] = set()

    def check(self) -> None:
        if not self._is_host_well():
            return
        with database.reading(self._store_file) as db:
            views = self._overview.read(db)
        enrolled = {name: view for name, view in views.items() if view.key_state == "enrolled"}
        if self._enrolled is not None:
            if added := sorted(enrolled.keys() - self._enrolled):
                _log.info("%s enrolled", _listed(added))
            if removed := [name for name in self._enrolled if name not in enrolled]:
                _log.info("%s revoked or removed", _listed(removed))
        self._enrolled = list(enrolled)
        self._check_silence(enrolled)
        self._check_sensors(enrolled)

    def _is_host_well(self) -> bool:
        """The observer logs these itself."""
        before, now = self._host, self._host_state()
        self._host = now
        if now.has_broker != before.has_broker:
            lost = Event("broker_lost", "the broker is out of reach, so no node is heard", {})
            self._tell(Event("broker_back", "the broker is back", {}) if now.has_broker else lost)
        if bool(now.store_fault) != bool(before.store_fault):
            failed = Event("store_failed", f"the store cannot be written: {now.store_fault}", {})
            self._tell(failed if now.store_fault else Event("store_back", "storing again", {}))
        if HostState() != before or HostState() != now:
            self._began_us = stopwatch_us()
        return now == HostState()

    def _check_silence(self, enrolled: dict[str, NodeView]) -> None:
        were_silent, self._silent = self._silent, {}
        returned = defaultdict(list)
        for name, view in enrolled.items():
            heard_us = view.status.heard_us or 0
            if name in were_silent and heard_us > were_silent[name] and not view.is_silent():
                returned[round((heard_us - were_silent[name]) / 60e6)].append(name)
            elif name in were_silent or view.is_silent(self._began_us):
                self._silent[name] = heard_us
        if fallen := [name for name in self._silent if name not in were_silent]:
            _log.warning("%s fell silent; check power and Wi-Fi", _listed(fallen))
            self._tell_of("silent", "fell silent", fallen, enrolled)
        for minutes, names in returned.items():
            _log.info("%s returned after %d min", _listed(names), minutes)
        self._tell_of("returned", "returned", [n for ns in returned.values() for n in ns], enrolled)

    def _check_sensors(self, enrolled: dict[str, NodeView]) -> None:
        before = self._failed & enrolled.keys()
        self._failed = {name for name, view in enrolled.items() if view.status.has_failed_sensor}
        self._tell_of(
            "sensor_failed", "has a failed sensor", sorted(self._failed - before), enrolled
        )
        self._tell_of(
            "sensor_back", "has its sensors back", sorted(before - self._failed), enrolled
        )

    def _tell_of(self, kind: str, words: str, names: list[str], views: dict[str, NodeView]) -> None:
        if names:
            self._tell(Event(kind, f"{_listed(names)} {words}", {n: views[n] for n in names}))


def _listed(names: list[str]) -> str:
    named, others = ", ".join(names[:_MOST_NAMED]), len(names) - _MOST_NAMED
    return f"{named} and {others} more" if others > 0 else named
