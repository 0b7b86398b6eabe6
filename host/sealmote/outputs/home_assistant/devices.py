"""Which nodes Home Assistant should show, and what is current for each. It only reads the home."""

import sqlite3
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import takewhile
from typing import NamedTuple

from ...home import silence
from ...home.derived import derive
from ...home.folder import Home
from ...home.settings import NodeSettings, Profile
from ...home.watcher import HomeWatcher
from ...store import database, latest, orders, values
from ...store.latest import Reading
from ...store.status import NodeStatus, node_statuses
from ...store.steady_clock import SteadyClock, read_clock
from ...store.values import BME280, App, Layout
from ...support.clocks import stopwatch_us
from .messages import Description

_US = 1_000_000
_DELIVERY_S = 5  # a handshake and one resend
_MOST_EDGES = 32  # in half a second, a node sees 25 at most
_DIAGNOSIS_US = 5 * _US  # it takes 0.1 s for a thousand nodes


class State(NamedTuple):
    name: tuple[int, int]  # of its reading: the boot's id, and the sequence number
    values: dict[str, float | None]


@dataclass
class Device:
    """Times are by the stopwatch, so setting the date makes no node unavailable."""

    description: Description | None = None  # None until the node has been heard
    reading: Reading | None = None  # the newest that was current when it arrived
    state: State | None = None  # of that reading
    # Earlier readings in which a contact or a switch changed, until they are published
    edges: deque[State] = field(default_factory=lambda: deque(maxlen=_MOST_EDGES))
    arrived_us: int = 0  # the newest reading
    gaps_s: Sequence[float] = ()  # between its latest sealed readings
    silence_s: int = 0  # how long a reading stands
    diagnostics: dict[str, object] = field(default_factory=dict)

    def is_available(self, now_us: int) -> bool:
        if not self.reading:
            return False
        return now_us < self.arrived_us - (self.reading.age_us or 0) + self.silence_s * _US

    def take(self, reading: Reading, node: NodeSettings, layout: Layout, arrived_us: int) -> None:
        measured = reading.temperature_c, reading.humidity_pct, reading.pressure_hpa
        found = dict(zip((value.name for value in BME280), measured, strict=True))
        found |= derive(node, *measured) | values.named(layout, reading.declared)
        state, before = State((reading.boot_id, reading.seq), found), self.state
        contacts = [value.name for value in layout.values() if value.is_on_or_off]
        if before and any(before.values.get(name) != found[name] for name in contacts):
            self.edges.append(state)
        self.reading, self.state, self.arrived_us = reading, state, arrived_us


class Devices:
    """`shown` holds the enrolled nodes whose profile is sealed, once `listed` is true."""

    def __init__(self, home: Home) -> None:
        self._home, self._watcher = home, HomeWatcher(home)
        self._last_message = self._diagnose_at_us = 0
        self._heard: set[str] = set()
        self._statuses: dict[str, NodeStatus] = {}
        self._listed_before: dict[str, NodeSettings] = {}
        self.shown: dict[str, Device] = {}
        self.by_identity: dict[str, Device] = {}  # which outlasts a rename, and is in the topics
        self.listed = False

    def refresh(self) -> None:
        watcher = self._watcher
        watcher.read()
        # An editor may empty the file for a moment as it saves, so a removal must be seen twice.
        listed = self._listed_before | watcher.settings.value.nodes
        self._listed_before = watcher.settings.value.nodes
        aliases, identities = watcher.renames.aliases(), watcher.renames.identities()
        if aliases.keys() & self.shown.keys() and not watcher.keys.keys() >= {*aliases.values()}:
            return  # a rename is half written
        nodes = {n: listed[n] for n in watcher.keys if n in listed and n not in aliases}
        before = self.by_identity
        # A damaged key is no revocation. Removing the device would lose what its owner set on it.
        self.shown = {
            name: before.get(identities.get(name, name)) or Device()
            for name, node in nodes.items()
            if watcher.key_state(name) != "revoked" and node.profile is Profile.SEALED
        }
        self.by_identity = {identities.get(n, n): device for n, device in self.shown.items()}
        self.listed = True
        with database.reading(self._home.store_file) as db:
            abouts, apps, clock = latest.sealed_descriptions(db), values.apps(db), read_clock(db)
            for name, message in latest.sealed_messages(db, self._last_message).items():
                if name in self.shown:
                    self._read_on(db, clock, name, nodes[name], apps.get(name), message)
            self._last_message = latest.last_message(db)
            self._diagnose(db)
            ever = defaultdict(list)
            for _, name, value in values.ever_declared(db):
                ever[name].append(value)
        for name, device in self.shown.items():
            node, app = nodes[name], apps.get(name)
            device.silence_s = silence.silent_after_s(node, self._interval_s(name, node))
            if about := abouts.get(name, "{}" if name in self._heard else None):
                declared = tuple(app.layout.values()) if app else ()
                has_altitude = node.altitude_m is not None
                device.description = Description(
                    about,
                    device.silence_s,
                    node.label or name,
                    has_altitude,
                    declared,
                    tuple(ever[name]),
                )

    def name_of(self, identity: str) -> str:
        device = self.by_identity.get(identity)
        return next((name for name, each in self.shown.items() if each is device), identity)

    def _read_on(
        self,
        db: sqlite3.Connection,
        clock: SteadyClock,
        name: str,
        node: NodeSettings,
        app: App | None,
        message: int,
    ) -> None:
        device = self.shown[name]
        newest = latest.newest_readings(db, message, _MOST_EDGES if app else 4)
        if not (readings := [each for each in newest if each.sealed]):
            return
        self._heard.add(name)
        device.gaps_s = latest.gaps_s(readings, app)
        # An older one is backlog: the node has taken another since. A sleeper joins Wi-Fi first.
        delivery_s = node.awake_limit_s if node.deep_sleep else _DELIVERY_S
        oldest_us = max(self._interval_s(name, node), delivery_s) * _US
        known = device.reading
        unseen = list(takewhile(lambda each: each != known, readings)) if known else readings[:1]
        for reading in reversed(unseen):
            if reading.age_us is not None and reading.age_us < oldest_us:
                arrived_us = clock.on_stopwatch_us(reading.arrived_ms)
                device.take(reading, node, app.layout if app else {}, arrived_us)

    def _diagnose(self, db: sqlite3.Connection) -> None:
        waiting = Counter(order.node for order in orders.unsettled(db) if order.is_open)
        if stopwatch_us() >= self._diagnose_at_us:
            self._statuses, self._diagnose_at_us = node_statuses(db), stopwatch_us() + _DIAGNOSIS_US
        for name, device in self.shown.items():
            if (status := self._statuses.get(name)) and (at := status.last_contact_at):
                device.diagnostics = {
                    "signal_dbm": status.signal_dbm,
                    "last_contact": datetime.fromtimestamp(at // _US, UTC).isoformat(),
                    "backlog": status.held,
                    "orders_waiting": waiting[name],
                }

    def _interval_s(self, name: str, node: NodeSettings) -> float:
        return silence.real_interval_s(self._home, name, node, self.shown[name].gaps_s)
