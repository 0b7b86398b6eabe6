"""The enrolled nodes and their sessions, which follow the key files."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass, field

from sealnode.protocol.receiver import Receiver

from ..home.folder import Home
from ..home.keys import Key
from ..home.settings import NodeSettings
from ..home.watcher import HomeWatcher
from ..support.clocks import stopwatch_us
from .exchanges import Exchanges

_log = logging.getLogger(__name__)
_SWEEP_MS = 200


class _Sources:
    def ticks_us(self) -> int:
        return stopwatch_us() & 0x3FFFFFFF

    def random(self, length: int) -> bytes:
        return os.urandom(length)


@dataclass
class Peer:
    """A node has one key, two while it is being flashed again, and none once revoked.

    One that sealmote.toml no longer lists has no `settings`, and is refused like a stranger.
    """

    fault: str | None = None  # of its key file
    receivers: dict[Key, Receiver] = field(default_factory=dict)
    settings: NodeSettings | None = None
    plain: Receiver | None = None  # only for a lab node
    exchanges: dict[str, Exchanges] = field(default_factory=dict)  # by profile


class Roster:
    def __init__(self, home: Home, newest_session: Callable[[str, int, str], int]) -> None:
        self._watcher = HomeWatcher(home)
        self._newest_session = newest_session
        self._settings_fault: str | None = None
        self._sweep_at_ms = 0
        self.peers: dict[str, Peer] = {}

    def refresh(self, now_ms: int) -> None:
        """A command's change is in force for the next frame."""
        watcher = self._watcher
        if watcher.refresh():
            self.peers = {name: self._updated(name) for name in watcher.keys}
            if (fault := watcher.settings.fault) and fault != self._settings_fault:
                _log.warning("%s; the earlier settings stay in force", fault)
            self._settings_fault = fault
        if now_ms >= self._sweep_at_ms:
            self._sweep_at_ms = now_ms + _SWEEP_MS
            for name in watcher.sweep():
                for receiver in self._updated(name).receivers.values():
                    receiver.expire(now_ms)

    def _updated(self, name: str) -> Peer:
        peer, key_file = self.peers.get(name) or Peer(), self._watcher.keys[name]
        if key_file.fault and key_file.fault != peer.fault:
            _log.warning("%s is refused: %s", name, key_file.fault)
        peer.fault = key_file.fault
        peer.receivers = {
            key: peer.receivers.get(key)
            or Receiver(
                name, key.secret, self._newest_session(name, key.generation, key.id), _Sources()
            )
            for key in reversed(() if peer.fault else key_file.value.keys)
        }
        peer.settings = self._watcher.settings.value.nodes.get(name)
        if not (peer.settings and peer.settings.lab and peer.receivers):
            peer.plain = None
        elif not peer.plain:
            peer.plain = Receiver(name, None, -1, _Sources())
        return peer
