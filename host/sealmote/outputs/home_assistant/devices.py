"""Which nodes Home Assistant should show, and what is current for each. It only reads the home."""

import json
import math
import os
from dataclasses import dataclass, field
from typing import NamedTuple

from ...home.folder import Home
from ...home.keys import KeyFile
from ...home.settings import NODE_NAME, NodeSettings, Profile
from ...store import database
from ...store.about import description
from ...support.errors import UserError

_US = 1_000_000
_DEFAULTS = NodeSettings.model_validate({})
_MISSED_INTERVALS = 3
_RECONNECTION_S = 15
_DELIVERY_S = 5  # a handshake and one resend

# A frame that is sent again adds a message and no reading, so `first` is the one that brought it.
_NEWEST_READINGS = """
SELECT b.node, b.last_message, r.taken_at, first.received_at,
    r.temperature / 100.0, r.humidity / 1000.0, r.pressure / 1000.0
FROM boots b
CROSS JOIN messages last ON last.id = b.last_message
CROSS JOIN readings r ON r.boot_id = b.id AND r.seq = last.first_seq + last.readings - 1
CROSS JOIN messages first ON first.id = r.message_id
WHERE b.profile = 'sealed' AND b.last_message > ? AND r.taken_at IS NOT NULL
ORDER BY b.last_message
"""
_DESCRIPTIONS = """
SELECT node, about, max(id) FROM boots WHERE profile = 'sealed' AND about IS NOT NULL GROUP BY node
"""


class Reading(NamedTuple):
    taken_at: int
    received_at: int
    temperature_c: float | None
    humidity_pct: float | None
    pressure_hpa: float | None


@dataclass
class Device:
    settings: NodeSettings
    about: str | None = None  # JSON; None until the node has been heard
    reading: Reading | None = None  # the newest that was current when it arrived

    @property
    def silence_s(self) -> int:
        """How long a reading stands."""
        node = self.settings
        waking_s = node.awake_limit_s if node.deep_sleep else 0
        return math.ceil(_MISSED_INTERVALS * node.interval_s + waking_s + _RECONNECTION_S)

    def is_available(self, now: int) -> bool:
        return bool(self.reading and now < self.reading.taken_at + self.silence_s * _US)

    def offer(self, reading: Reading) -> None:
        """One that is older than the interval is backlog: the node has taken another since."""
        self.about = self.about or json.dumps({})
        age_us = reading.received_at - reading.taken_at
        if age_us < max(self.settings.interval_s, _DELIVERY_S) * _US:
            self.reading = reading


@dataclass
class Devices:
    """`shown` holds the enrolled nodes whose profile is sealed, once `listed` is true."""

    home: Home
    shown: dict[str, Device] = field(default_factory=dict)
    listed: bool = False
    _nodes: dict[str, NodeSettings] = field(default_factory=dict)
    _settings_stamp: tuple[int, ...] = ()
    _enrolled: dict[str, tuple[tuple[int, ...], bool]] = field(default_factory=dict)
    _last_message: int = 0

    def refresh(self) -> None:
        self._read_settings()
        self._read_keys()
        shown = {}
        for name, (_, has_key) in self._enrolled.items():
            settings = self._nodes.get(name) or _DEFAULTS
            if has_key and settings.profile is Profile.SEALED:
                shown[name] = self.shown.get(name) or Device(settings)
                shown[name].settings = settings
        self.shown, self.listed = shown, True
        self._read_store()

    def _read_settings(self) -> None:
        stamp = _stamp(self.home.settings_file.stat())
        if stamp != self._settings_stamp:
            try:
                self._nodes = self.home.settings().nodes
            except UserError:  # the observer says so, and keeps the earlier settings too
                if not self._settings_stamp:
                    raise
            self._settings_stamp = stamp

    def _read_keys(self) -> None:
        enrolled = {}
        for file_name in os.listdir(self.home.keys_folder):
            name, _, extension = file_name.partition(".")
            if extension != "json" or not NODE_NAME.fullmatch(name):
                continue
            path = f"{self.home.keys_folder}/{file_name}"
            stamp: tuple[int, ...] = ()
            try:
                stamp = _stamp(os.stat(path))
                known = self._enrolled.get(name)
                if not known or known[0] != stamp:
                    known = stamp, bool(KeyFile.load(self.home.key_path(name)).keys)
                enrolled[name] = known
            except FileNotFoundError:
                continue
            except (UserError, OSError):
                # Not a revocation. Removing the device would lose what its owner has set on it.
                enrolled[name] = (), True
        self._enrolled = enrolled

    def _read_store(self) -> None:
        with database.reading(self.home.store_file) as db:
            descriptions = db.execute(_DESCRIPTIONS).fetchall()
            readings = db.execute(_NEWEST_READINGS, (self._last_message,)).fetchall()
        for name, about, _ in descriptions:
            if name in self.shown:
                self.shown[name].about = description(about)
        for name, message, *reading in readings:
            self._last_message = message
            if name in self.shown:
                self.shown[name].offer(Reading(*reading))


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    return status.st_ino, status.st_ctime_ns, status.st_size
