"""Frames that a node sends in its last session, before it learns that the observer has restarted.

They cannot be verified, since the session's keys are gone. So they wait, and count as rejected
unless the node goes on to prove itself in a new session.
"""

from sealnode.protocol import frames

from ..home.settings import Profile
from .roster import Peer

_MOST = 2  # a node shakes hands again after this many unanswered frames
_PATIENCE_US = 300_000_000  # it waits at most 64 s after each


class Stragglers:
    def __init__(self) -> None:
        self._held: dict[str, list[int]] = {}  # by node, when each arrived

    def hold(self, node: str, peer: Peer, frame: bytes, now_us: int) -> bool:
        """Takes a frame of an unknown session, if a restart would explain it."""
        session = frames.parse(frame)[1]
        explained = any(session == each.newest for each in peer.receivers.values())
        if peer.plain and peer.settings and peer.settings.profile is Profile.PLAIN:
            explained |= peer.plain.newest < 0  # the store has no number of an unsealed session
        if not explained or len(self._held.get(node, ())) == _MOST:
            return False
        self._held.setdefault(node, []).append(now_us)
        return True

    def excuse(self, node: str) -> None:
        self._held.pop(node, None)

    def overdue(self, now_us: int, last: bool) -> dict[str, int]:
        """Gives up those that have waited too long, or all of them at the last call."""
        due = [node for node, at in self._held.items() if last or now_us - at[0] > _PATIENCE_US]
        return {node: len(self._held.pop(node)) for node in due}
