"""Which nodes Home Assistant should show, and what is current for each. It only reads the home."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...home import silence
from ...home.folder import Home
from ...home.settings import NodeSettings, Profile
from ...home.watcher import HomeWatcher
from ...store import database, latest
from ...store.latest import Reading

_US = 1_000_000
_DEFAULTS = NodeSettings.model_validate({})
_DELIVERY_S = 5  # a handshake and one resend


@dataclass
class Device:
    about: str | None = None  # JSON; None until the node has been heard
    reading: Reading | None = None  # the newest that was current when it arrived
    gaps_s: Sequence[float] = ()  # between its latest sealed readings
    silence_s: int = 0  # how long a reading stands

    def is_available(self, now: int) -> bool:
        return bool(self.reading and now < self.reading.taken_at + self.silence_s * _US)

    def offer(self, reading: Reading, interval_s: float) -> None:
        """One that is older than the interval is backlog: the node has taken another since."""
        self.about = self.about or "{}"
        if reading.received_at - reading.taken_at < max(interval_s, _DELIVERY_S) * _US:
            self.reading = reading


class Devices:
    """`shown` holds the enrolled nodes whose profile is sealed, once `listed` is true."""

    def __init__(self, home: Home) -> None:
        self._home, self._watcher = home, HomeWatcher(home)
        self._last_message = 0
        self.shown: dict[str, Device] = {}
        self.listed = False

    def refresh(self) -> None:
        watcher = self._watcher
        watcher.read()
        nodes = {name: watcher.settings.value.nodes.get(name, _DEFAULTS) for name in watcher.keys}
        # A damaged key is no revocation. Removing the device would lose what its owner set on it.
        self.shown = {
            name: self.shown.get(name) or Device()
            for name, node in nodes.items()
            if watcher.key_state(name) != "revoked" and node.profile is Profile.SEALED
        }
        self.listed = True
        with database.reading(self._home.store_file) as db:
            descriptions = latest.sealed_descriptions(db)
            for name, message, reading in latest.sealed_readings(db, self._last_message):
                self._last_message = message
                if device := self.shown.get(name):
                    device.gaps_s = latest.gaps_s(db, message)
                    device.offer(reading, self._interval_s(name, nodes[name]))
        for name, device in self.shown.items():
            device.about = descriptions.get(name, device.about)
            interval_s = self._interval_s(name, nodes[name])
            device.silence_s = silence.silent_after_s(nodes[name], interval_s)

    def _interval_s(self, name: str, node: NodeSettings) -> float:
        return silence.real_interval_s(self._home, name, node, self.shown[name].gaps_s)
