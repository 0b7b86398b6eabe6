"""Frames as HTTP POSTs on one kept connection. Each response carries the reply."""

from sealnode.links.guard import Guard
from sealnode.protocol.frames import HELLO, MAX_HYBRID_BYTES

if False:
    from collections.abc import Callable

    from sealnode.boards import Board
    from sealnode.protocol.frames import Buffer
    from sealnode.settings_types import Settings

# Any other reply, such as a proxy's, is left to a module that is imported only then.
_GATEWAYS_HEAD = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n"


def request_head(name: str, server: str, length: int) -> bytes:
    head = "POST /v1/nodes/%s HTTP/1.1\r\nHost: %s\r\nContent-Length: %d\r\n\r\n"
    return (head % (name, server, length)).encode()


class HttpLink:
    def __init__(self, settings: "Settings", board: "Board", tick: "Callable[[], object]") -> None:
        self._settings, self._name = settings, settings["name"]
        self._patience_ms: int = settings["keepalive_s"] * 1000
        self._guard = Guard(board, tick, settings["timeout_ms"])
        if "-" in settings.get("curve", ""):
            self._guard.room = memoryview(bytearray(MAX_HYBRID_BYTES))
        self._board = board
        self._awaiting = False
        self._hello: Buffer | None = None  # the last frame sent, if it was one
        self._sent_ms = 0
        self.aim()

    def aim(self) -> None:
        self._address = self._settings["http_host"], self._settings["http_port"]
        self.server = "%s:%d" % self._address

    def open(self) -> bool:
        # An ACK that has not come is given up. Hanging up on a HELLO would lose a late WELCOME.
        if self._awaiting and not (
            self._hello and self._board.now_ms() - self._sent_ms < self._patience_ms
        ):
            self.close()
        if self._guard.sock:
            return False
        self._guard.begin()
        self._guard.connect(self._address)
        return True

    def send(self, frame: "Buffer") -> None:
        if self._awaiting:
            return
        self._guard.send(request_head(self._name, self.server, len(frame)), frame)
        self._awaiting = True
        self._hello = None
        if frame[0] == HELLO:
            self._hello, self._sent_ms = frame, self._board.now_ms()

    def receive(self, wait_ms: int) -> "bytes | None":
        guard = self._guard
        if not self._awaiting:
            try:
                if guard.readable(wait_ms):
                    self.close()
            except OSError:  # the gateway has closed an idle connection
                self.close()
            return None
        if not guard.readable(wait_ms):
            return None
        guard.begin()
        arrived = guard.take()
        body = arrived[arrived.find(b"\r\n\r\n") + 4 :]
        if arrived == _GATEWAYS_HEAD % len(body) + body:
            self._awaiting = False
            return body
        from sealnode.links.http_reply import Reply

        reply = Reply(guard, arrived)
        status = reply.status
        if status < 200:  # the final reply is still to come
            return None
        self._awaiting = False
        if not reply.reusable:
            self.close()
        if status == 200:
            return reply.body
        if status != 504:
            raise OSError("the gateway answered %d" % status)
        if self._hello and guard.sock:  # a WELCOME reaches us only while a request is open
            self.send(self._hello)
        return None

    def close(self) -> None:
        self._awaiting = False
        self._guard.close()
