"""Notices a node that has an enrolled name and another key, as one of another home does."""

import logging

_log = logging.getLogger(__name__)
# Our node sends one HELLO again and again, seconds apart. Junk seldom does.
_TELLING_HELLOS = 3
_APART_US = 1_500_000


class Namesakes:
    def __init__(self) -> None:
        self._last: dict[str, tuple[bytes, int, int]] = {}  # the HELLO, when, and how many times

    def note(self, node: str, hello: bytes, now_us: int) -> None:
        """Of a HELLO that no key opens. A node gets at most one line in the log."""
        last, at_us, count = self._last.get(node, (b"", 0, 0))
        if count == _TELLING_HELLOS:
            return
        if hello != last:
            self._last[node] = hello, now_us, 1
        elif now_us - at_us >= _APART_US:
            self._last[node] = hello, now_us, count + 1
            if count + 1 == _TELLING_HELLOS:
                _log.warning(
                    "%s: a node of this name keeps calling with another key. If another home shares"
                    " this broker, give each its own prefix, or their nodes evict each other",
                    node,
                )
