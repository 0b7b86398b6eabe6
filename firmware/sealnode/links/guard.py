"""A TCP connection that cannot hang, cannot be made to fill the heap, and writes whole packets."""

import errno

from sealnode import const

if False:
    from collections.abc import Callable
    from socket import socket as Socket

    from sealnode.boards import Board
    from sealnode.protocol.frames import Buffer

CLOSED = "the server closed the connection"
_SLICE_MS = const(250)  # between calls to `tick`: well inside the ESP8266's watchdog
_LONGEST_READ = const(256)
_LONGEST_COPY = const(1100)  # any DATA of ours is shorter


class Guard:
    """Every wait ends at the deadline that `begin` set, and calls `tick` as it goes."""

    # A hybrid node's link sets this at its start, for a WELCOME. The heap may have no place later.
    room: "memoryview | None" = None

    def __init__(self, board: "Board", tick: "Callable[[], object]", timeout_ms: int) -> None:
        self._board = board
        self._tick = tick
        self._timeout_ms = timeout_ms
        self._deadline = 0
        self._out = self._in = b""
        self._taken = 0
        self.sock: Socket | None = None

    def begin(self) -> None:
        """The time counts from the first wait, which most packets never need."""
        self._deadline = 0

    def connect(self, address: "tuple[str, int]") -> None:
        self.close()
        self.sock = self._board.dial(*address)
        self._wait(True)

    def close(self) -> None:
        sock, self.sock = self.sock, None
        self._out = self._in = b""
        self._taken = 0
        if sock:
            sock.close()

    def write(self, data: bytes) -> None:
        """Only collects. `flush` sends it all in one call."""
        self._out += data

    def send(self, head: bytes, body: "Buffer" = b"") -> None:
        """After what was collected, and with a new deadline."""
        self._deadline = 0
        if len(body) < _LONGEST_COPY:
            self.flush(head + body)
        else:
            self.flush(head)
            self.flush(body)

    def flush(self, data: "Buffer" = b"") -> None:
        out, self._out = self._out + data if self._out else data, b""
        sock = self.sock
        while out:
            try:
                out = out[(sock or self._wait(True)).send(out) :]
            except OSError as error:
                if error.errno != errno.EAGAIN:
                    raise
                self.check_deadline()
            sock = None  # there is nearly always room, so only a second try waits for it

    def readable(self, wait_ms: int) -> bool:
        """With no connection, this just sleeps. Raises OSError if the server has hung up."""
        sock = self.sock
        if not sock:
            self._board.sleep_ms(wait_ms)
            return False
        if self._taken < len(self._in):
            return True
        return self._board.ready(sock, False, wait_ms) and self._receive(sock)

    def read(self, length: int, most: int = _LONGEST_READ) -> bytes:
        """Exactly `length` bytes, as a view of `room` if they need that. Over `most` give b""."""
        start, keep = self._taken, length <= most
        data = self._in[start : start + length] if keep else b""
        if len(data) == length:
            self._taken = start + length
            return data
        data, done, room = b"", 0, self.room if keep and length > _LONGEST_READ else None
        while done < length:
            if self._taken == len(self._in):
                self._fill()
            start = self._taken
            count = min(length - done, len(self._in) - start)
            self._taken = start + count
            if room:
                room[done : done + count] = memoryview(self._in)[start : self._taken]
            elif keep:
                data += self._in[start : self._taken]
            done += count
        return room[:length] if room else data  # type: ignore[return-value]

    def take(self) -> bytes:
        """All that has arrived and is unread: at least a byte, and at most 256."""
        if self._taken == len(self._in):
            self._fill()
        start, self._taken = self._taken, len(self._in)
        return self._in[start:]

    def read_until(self, mark: bytes, limit: int) -> bytes:
        """What comes before `mark`, which must appear within `limit` bytes."""
        data = b""
        while True:
            data += self.take()
            end = data.find(mark)
            if end >= 0:
                self._taken -= len(data) - end - len(mark)
                return data[:end]
            if len(data) > limit:
                raise OSError("the server's reply is too long")

    def _fill(self) -> None:
        while True:
            self.check_deadline()  # a server that never stops sending must not hold us either
            self._tick()
            if self._receive(self._wait(False)):
                return

    def _receive(self, sock: "Socket") -> bool:
        try:
            self._in = sock.recv(_LONGEST_READ)
        except OSError as error:
            if error.errno != errno.EAGAIN:
                raise
            return False
        self._taken = 0
        if not self._in:
            raise OSError(CLOSED)
        return True

    def _wait(self, writing: bool) -> "Socket":
        if not self.sock:
            raise OSError("not connected")
        while not self._board.ready(self.sock, writing, _SLICE_MS):
            self.check_deadline()
            self._tick()
        return self.sock

    def check_deadline(self) -> None:
        now_ms = self._board.now_ms()
        self._deadline = self._deadline or now_ms + self._timeout_ms
        if now_ms >= self._deadline:
            raise OSError("the server did not answer in time")
