"""Which nodes Home Assistant should show, and what is current for each. It only reads the home."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...home import silence
from ...home.folder import Home
from ...home.settings import NodeSettings, Profile
from ...home.watcher import HomeWatcher
from ...store import database, latest
from ...store.latest import Reading
from ...store.steady_clock import read_clock

_US = 1_000_000
_DELIVERY_S = 5  # a handshake and one resend


@dataclass
class Device:
    """Times are by the stopwatch, so setting the date makes no node unavailable."""

    about: str | None = None  # JSON; None until the node has been heard
    reading: Reading | None = None  # the newest that was current when it arrived
    arrived_us: int = 0  # that reading
    gaps_s: Sequence[float] = ()  # between its latest sealed readings
    silence_s: int = 0  # how long a reading stands

    def is_available(self, now_us: int) -> bool:
        if not self.reading:
            return False
        return now_us < self.arrived_us - (self.reading.age_us or 0) + self.silence_s * _US

    def offer(self, reading: Reading, arrived_us: int, interval_s: float) -> None:
        """One that is older than the interval is backlog: the node has taken another since."""
        self.about = self.about or "{}"
        if reading.age_us is not None and reading.age_us < max(interval_s, _DELIVERY_S) * _US:
            self.reading, self.arrived_us = reading, arrived_us


class Devices:
    """`shown` holds the enrolled nodes whose profile is sealed, once `listed` is true."""

    def __init__(self, home: Home) -> None:
        self._home, self._watcher = home, HomeWatcher(home)
        self._last_message = 0
        self._listed_before: dict[str, NodeSettings] = {}
        self.shown: dict[str, Device] = {}
        self.listed = False

    def refresh(self) -> None:
        watcher = self._watcher
        watcher.read()
        # An editor may empty the file for a moment as it saves, so a removal must be seen twice.
        listed = self._listed_before | watcher.settings.value.nodes
        self._listed_before = watcher.settings.value.nodes
        nodes = {name: listed[name] for name in watcher.keys if name in listed}
        # A damaged key is no revocation. Removing the device would lose what its owner set on it.
        self.shown = {
            name: self.shown.get(name) or Device()
            for name, node in nodes.items()
            if watcher.key_state(name) != "revoked" and node.profile is Profile.SEALED
        }
        self.listed = True
        with database.reading(self._home.store_file) as db:
            descriptions = latest.sealed_descriptions(db)
            clock = read_clock(db)
            for name, message in latest.sealed_messages(db, self._last_message).items():
                readings = [each for each in latest.newest_readings(db, message) if each.sealed]
                if readings and (device := self.shown.get(name)):
                    device.gaps_s = latest.gaps_s(readings)
                    arrived_us = clock.on_stopwatch_us(readings[0].arrived_ms)
                    device.offer(readings[0], arrived_us, self._interval_s(name, nodes[name]))
            self._last_message = latest.last_message(db)
        for name, device in self.shown.items():
            device.about = descriptions.get(name, device.about)
            interval_s = self._interval_s(name, nodes[name])
            device.silence_s = silence.silent_after_s(nodes[name], interval_s)

    def _interval_s(self, name: str, node: NodeSettings) -> float:
        return silence.real_interval_s(self._home, name, node, self.shown[name].gaps_s)
