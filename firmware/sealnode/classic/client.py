"""Requests to a key server, ours or the testbed's: HTTP/1.0, on a connection each."""

import binascii
import json

from sealnode import const
from sealnode.links.guard import Guard

if False:
    from collections.abc import Callable

    from sealnode.boards import Board
    from sealnode.settings_types import Settings

_LONGEST_HEAD = const(1024)
_LONGEST_BODY = const(400)


class Client:
    """Any fault is an OSError. `is_sealmote` says whether our gateway gave the last answer."""

    def __init__(self, settings: "Settings", board: "Board", tick: "Callable[[], object]") -> None:
        self._address = settings["key_host"], settings["key_port"]
        self._guard = Guard(board, tick, settings["timeout_ms"])
        self.server = "%s:%d" % self._address
        self.is_sealmote = False

    def post(self, path: str, body: bytes) -> None:
        headers = "Content-Type: application/json\r\nContent-Length: %d\r\n" % len(body)
        try:
            status = self._request("POST " + path, headers, body)
        finally:
            self._guard.close()
        if status // 100 != 2:
            raise OSError("the key server answered %d" % status)

    def take_key(self, owner: str) -> "bytes | None":
        try:
            if self._request("GET /getkey/" + owner, "", b"") // 100 != 2:
                return None
            body = self._guard.read_until(b"}", _LONGEST_BODY) + b"}"
            return binascii.unhexlify(json.loads(body)["key"])
        except (ValueError, KeyError, TypeError):
            raise OSError("the key server's answer holds no key")
        finally:
            self._guard.close()

    def _request(self, line: str, headers: str, body: bytes) -> int:
        guard = self._guard
        guard.begin()
        guard.connect(self._address)
        head = "%s HTTP/1.0\r\nHost: %s\r\nPrefer: wait=1\r\n%s\r\n" % (line, self.server, headers)
        guard.write(head.encode() + body)
        guard.flush()
        answer = guard.read_until(b"\r\n\r\n", _LONGEST_HEAD).lower()
        self.is_sealmote = b"\npreference-applied:" in answer
        try:
            return int(answer[9:12])
        except ValueError:
            raise OSError("the key server does not speak HTTP")
