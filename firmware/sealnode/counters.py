"""The boot number and the session numbers, which never repeat under one key."""

import json

from sealnode import Stop, const

if False:
    from sealnode.boards import Board

# Session numbers are reserved in flash before use, this many at a time. A boot wastes what is
# left of a block, so a key lasts for a million boots.
_BLOCK = const(4096)
# ENOSPC; what littlefs turns it into when it makes a file (ENAMETOOLONG); and Linux's EDQUOT.
FULL = const((28, 36, 122))


def file_name(generation: int) -> str:
    """Each key has its own file, so that a half-finished flashing leaves the old key usable."""
    return "counters-%d.json" % generation


def encode(boot: int, reserved: int) -> bytes:
    return json.dumps({"format": 1, "boot": boot, "reserved": reserved}).encode()


class Counters:
    """`resumed` is what `state` gave before a deep sleep. It must be used only once."""

    def __init__(
        self, board: "Board", generation: int, resumed: "tuple[int, int, int] | None" = None
    ) -> None:
        self._board = board
        self._file = file_name(generation)
        if resumed:
            self.boot, self._next, self._reserved = resumed
            return
        try:
            saved = json.loads(board.load(self._file))
            self.boot = int(saved["boot"]) + 1
            self._next = self._reserved = int(saved["reserved"])
        except (OSError, ValueError, KeyError, TypeError):
            # Starting from zero would repeat numbers, and with a weak random source, keys.
            raise Stop("%s is missing or damaged: give the node a new key" % self._file)
        self._reserve(Stop)

    def state(self) -> "tuple[int, int, int]":
        return self.boot, self._next, self._reserved

    def next_session(self) -> int:
        if self._next == self._reserved:
            self._reserve(OSError)  # the node holds readings by now, so it keeps trying
        self._next += 1
        return self._next - 1

    def _reserve(self, when_full: "type[Exception]") -> None:
        reserved = self._reserved + _BLOCK
        if reserved >> 16 > 0xFFFF:
            raise Stop("this key's session numbers are used up: give the node a new key")
        try:
            self._board.save(self._file, encode(self.boot, reserved))
        except OSError as error:
            if error.errno in FULL:
                raise when_full("the node's filesystem is full: delete some files from it")
            raise
        self._reserved = reserved
