"""The enrolled nodes and their sessions, kept in step with the key files."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from sealnode.protocol.receiver import Receiver

from ..home.folder import Home
from ..home.keys import Key, KeyFile
from ..home.settings import NODE_NAME, NodeSettings
from ..support.errors import UserError
from .exchanges import Exchanges

_log = logging.getLogger(__name__)
_SWEEP_MS = 200
_SWEEP_NODES = 16  # frames wait meanwhile, and a thousand files at once would show in their hold
_COARSE_NS = 20_000_000


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_ino, status.st_ctime_ns


def _is_settled(changed_ns: int) -> bool:
    """A file system's clock is coarse: a second change just now could leave the time as it is."""
    return abs(time.time_ns() - changed_ns) > _COARSE_NS


class _Sources:
    def ticks_us(self) -> int:
        return time.perf_counter_ns() // 1000 & 0x3FFFFFFF

    def random(self, length: int) -> bytes:
        return os.urandom(length)


@dataclass
class Peer:
    """A node has one key, two while it is being flashed again, and none once revoked."""

    stamp: tuple[int, int] = (0, 0)  # of its file
    receivers: dict[Key, Receiver] = field(default_factory=dict)
    settings: NodeSettings | None = None
    plain: Receiver | None = None  # only for a lab node
    exchanges: dict[str, Exchanges] = field(default_factory=dict)  # by profile


class Roster:
    def __init__(self, home: Home, newest_session: Callable[[str, int], int]) -> None:
        self._home = home
        self._folder = home.keys_folder
        self._settings_changed_ns = -1
        self._nodes: dict[str, NodeSettings] = {}
        self._newest_session = newest_session
        self._folder_changed_ns = -1
        self._sweep_at_ms = 0
        self._unswept: list[str] = []
        self.peers: dict[str, Peer] = {}

    def refresh(self, now_ms: int) -> None:
        """Every command replaces a key file whole, so its change is in force for the next frame."""
        with suppress(OSError):  # out of file handles, perhaps: a later call tries again
            self._follow_folder()
        if now_ms >= self._sweep_at_ms:
            self._sweep_at_ms = now_ms + _SWEEP_MS
            self._sweep(now_ms)
            with suppress(OSError):
                self._follow_settings()

    def _follow_folder(self) -> None:
        try:
            changed_ns = self._folder.stat().st_mtime_ns
        except FileNotFoundError:
            changed_ns = 0
        if changed_ns != self._folder_changed_ns:
            settled = _is_settled(changed_ns)
            self.peers = {name: self._updated(name, stamp) for name, stamp in self._stamps()}
            self._follow_settings()
            for name, peer in self.peers.items():
                self._apply_settings(name, peer)
            self._folder_changed_ns = changed_ns if settled else -1

    def _sweep(self, now_ms: int) -> None:
        """Expires sessions and catches a file that was edited in place, a few nodes at a time."""
        self._unswept = self._unswept or list(self.peers)
        names, self._unswept = self._unswept[:_SWEEP_NODES], self._unswept[_SWEEP_NODES:]
        for name in self.peers.keys() & names:
            for receiver in self.peers[name].receivers.values():
                receiver.expire(now_ms)
            try:
                stamp = _stamp(os.stat(f"{self._folder}/{name}.json"))
                self._apply_settings(name, self._updated(name, stamp))
            except OSError:  # a link's target has gone, perhaps, which the folder does not show
                self._folder_changed_ns = -1

    def _follow_settings(self) -> None:
        changed_ns = self._home.settings_file.stat().st_ctime_ns
        if changed_ns == self._settings_changed_ns:
            return
        settled = _is_settled(changed_ns)
        try:
            self._nodes = self._home.settings().nodes
        except UserError as error:
            _log.warning("%s; the earlier settings stay in force", error)
        self._settings_changed_ns = changed_ns if settled else -1
        for name, peer in self.peers.items():
            self._apply_settings(name, peer)

    def _apply_settings(self, name: str, peer: Peer) -> None:
        peer.settings = self._nodes.get(name)
        if not (peer.settings and peer.settings.lab and peer.receivers):
            peer.plain = None
        elif not peer.plain:
            peer.plain = Receiver(name, None, -1, _Sources())

    def _stamps(self) -> Iterator[tuple[str, tuple[int, int]]]:
        for entry in os.scandir(self._folder) if self._folder.exists() else ():
            name, _, extension = entry.name.partition(".")
            if extension == "json" and NODE_NAME.fullmatch(name):
                with suppress(FileNotFoundError):
                    yield name, _stamp(entry.stat())

    def _updated(self, name: str, stamp: tuple[int, int]) -> Peer:
        peer = self.peers.get(name) or Peer()
        if peer.stamp == stamp:
            return peer
        try:
            keys = KeyFile.load(self._folder / f"{name}.json").keys
        except (UserError, PermissionError, IsADirectoryError) as error:
            _log.warning("%s is refused: %s", name, error)
            keys = ()
        peer.receivers = {
            key: peer.receivers.get(key)
            or Receiver(name, key.secret, self._newest_session(name, key.generation), _Sources())
            for key in reversed(keys)
        }
        peer.stamp = stamp
        return peer
