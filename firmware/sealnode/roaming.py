"""Tries a node's other ways to its home in turn, while nothing answers on the present one.

A way is a Wi-Fi network and a server. Only a node that has several imports this.
"""

from sealcrypto import sha256

if False:
    from typing import Any

    from sealnode.node import Node
    from sealnode.settings_types import Settings

_FILE = "way.id"  # a digest of the way to begin with


def resume(settings: "Settings") -> None:
    """Before the board is made, so that it joins the right network at once."""
    ways = settings["ways"]
    # Each way holds only what it changes, and the first one is the node's own settings.
    own: Any = settings
    first = {name: own[name] for way in ways for name in way}
    ways[:] = [first] + [dict(first, **way) for way in ways]
    try:
        with open(_FILE, "rb") as file:
            saved = file.read()
    except OSError:
        return
    if saved in map(_digest, ways):
        while _digest(ways[0]) != saved:
            _turn(settings)


class Roamer:
    def __init__(self, node: "Node") -> None:
        self._node = node
        self._saved = node._settings["ways"][0]
        self._has_delivered = False
        self._wait_again()

    def step(self, answer: "bytes | None") -> bool:
        node = self._node
        now_ms = node._board.now_ms()
        if answer is not None:
            self._has_delivered = True
            self._save()
        if answer is not None or node._sender.wait_ms(now_ms) is None:
            self._wait_again()
        elif now_ms >= self._leave_at_ms and not node._settings["deep_sleep"]:
            self._move()
            self._dial_again()
            self._wait_again()
        return True

    def close(self) -> None:
        """A battery node gives each way one wake."""
        if not self._has_delivered:
            self._move()
            self._save()

    def _dial_again(self) -> None:
        node = self._node
        node._link.close()
        node._board.join(node._settings)
        node._link.aim()
        node._retry_at = 0
        node._describe()

    def _move(self) -> None:
        _turn(self._node._settings)
        print("link: trying another way to the home")

    def _wait_again(self) -> None:
        self._leave_at_ms = self._node._board.now_ms() + self._node._settings["way_ms"]

    def _save(self) -> None:
        if (way := self._node._settings["ways"][0]) is not self._saved:
            self._saved = way
            try:
                self._node._board.save(_FILE, _digest(way))
            except OSError:  # the next start looks for it again
                pass


def _turn(settings: "Any") -> None:
    ways = settings["ways"]
    ways.append(ways.pop(0))
    settings.update(ways[0])


def _digest(way: "dict[str, Any]") -> bytes:
    return sha256(repr(sorted(way.items())).encode())
