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

    name: str  # in the home. A node that has been renamed may call by an earlier one
    earlier_names: tuple[str, ...] = ()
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
        self.peers: dict[str, Peer] = {}  # by the name that they call by
        self.aliases: dict[str, str] = {}

    def refresh(self, now_ms: int) -> None:
        """A command's change is in force for the next frame."""
        watcher = self._watcher
        if watcher.refresh():
            self.aliases = {a: n for a, n in watcher.renames.aliases().items() if n in watcher.keys}
            self.peers = {name: self._updated(name) for name in (*watcher.keys, *self.aliases)}
            if (fault := watcher.settings.fault) and fault != self._settings_fault:
                _log.warning("%s; the earlier settings stay in force", fault)
            self._settings_fault = fault
        if now_ms >= self._sweep_at_ms:
            self._sweep_at_ms = now_ms + _SWEEP_MS
            for name in (*watcher.sweep(), *self.aliases):
                for receiver in self._updated(name).receivers.values():
                    receiver.expire(now_ms)

    def _updated(self, called: str) -> Peer:
        name = self.aliases.get(called, called)
        peer, key_file = self.peers.get(called) or Peer(name), self._watcher.keys[name]
        peer.name = name
        peer.earlier_names = tuple(alias for alias, now in self.aliases.items() if now == name)
        if key_file.fault and key_file.fault != peer.fault:
            _log.warning("%s is refused: %s", name, key_file.fault)
        peer.fault = key_file.fault
        peer.receivers = {
            key: peer.receivers.get(key)
            or Receiver(
                called, key.secret, self._newest_session(name, key.generation, key.id), _Sources()
            )
            for key in reversed(() if peer.fault else key_file.value.keys)
        }
        peer.settings = self._watcher.settings.value.nodes.get(name)
        if not (peer.settings and peer.settings.lab and peer.receivers):
            peer.plain = None
        elif not peer.plain:
            peer.plain = Receiver(called, None, -1, _Sources())
        return peer
