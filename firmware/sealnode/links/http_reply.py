"""Reads any HTTP/1.x reply (RFC 9112) in a few hundred bytes of heap."""

from sealnode import const
from sealnode.links.guard import CLOSED
from sealnode.protocol.frames import MAX_OTHER_BYTES

if False:
    from sealnode.links.guard import Guard

_LINE_BYTES = const(80)  # kept of each line; the headers that matter here are shorter
_MOST_TEXT_BYTES = const(65_536)  # in all lines together


class Reply:
    """`arrived` is its beginning. A body too long for a frame is thrown away, giving b"".

    `status` is under 200 if only interim replies have come. Any fault is an OSError.
    """

    def __init__(self, guard: "Guard", arrived: bytes) -> None:
        self._guard = guard
        self._unread = arrived
        self._text_bytes = self._body_bytes = 0
        self.body = b""
        try:
            headers = self._head()
            while self.status < 200 and self._unread:
                headers = self._head()
            if self.status >= 200 and self.status not in (204, 304):
                self._read_body(headers)
        except (ValueError, IndexError):
            raise OSError("the server is not a Sealmote gateway")
        self.reusable: bool = self.reusable and not self._unread

    def _head(self) -> "dict[bytes, bytes]":
        words = (self._line() or self._line()).split()
        if not words[0].startswith(b"http/1."):
            raise ValueError
        self.status = int(words[1])
        names = b"connection", b"content-encoding", b"content-length", b"transfer-encoding"
        headers, name = {name: b"" for name in names}, b""
        while line := self._line():
            value = line
            if line[0] > 32:  # a line that begins with a space or a tab continues the last
                name, value = line.split(b":", 1)
            if name in headers:
                headers[name] = (headers[name] + b" " + value.replace(b",", b" "))[-_LINE_BYTES:]
        self.reusable = words[0] != b"http/1.0" and b"close" not in headers[b"connection"].split()
        return headers

    def _read_body(self, headers: "dict[bytes, bytes]") -> None:
        codings = (headers[b"transfer-encoding"] + headers[b"content-encoding"]).split()
        if self.status == 200 and [
            each for each in codings if each not in (b"chunked", b"identity")
        ]:
            raise OSError("a proxy compresses the gateway's replies: turn that off")
        if b"chunked" in codings:
            while length := int(self._line().split(b";")[0].strip(), 16):
                self._take(length)
                if self._line():
                    raise ValueError
            while self._line():  # trailers
                pass
        elif lengths := headers[b"content-length"].split():
            self._take(int(lengths[0]))
        else:  # the body ends when the connection does
            self.reusable = False
            try:
                while True:
                    self._take(len(self._unread) or 1)
            except OSError as error:
                if str(error) != CLOSED:
                    raise

    def _take(self, length: int) -> None:
        if length < 0:
            raise ValueError
        room = self._guard.room
        while length:
            unread = self._unread or self._guard.take()
            count = min(length, len(unread))
            self._unread = unread[count:]
            length -= count
            start = self._body_bytes
            end = self._body_bytes = start + count
            if end > (len(room) if room else MAX_OTHER_BYTES):
                self.body = b""
            elif room:
                room[start:end] = memoryview(unread)[:count]
                self.body = room[:end]  # type: ignore[assignment]
            else:
                self.body += unread[:count]

    def _line(self) -> bytes:
        """In lower case, without its end."""
        line, end = b"", 0
        while not end:
            unread = self._unread or self._guard.take()
            end = unread.find(b"\n") + 1
            count = end or len(unread)
            line, self._unread = (line + unread[:count])[:_LINE_BYTES], unread[count:]
            self._text_bytes += count
            if self._text_bytes > _MOST_TEXT_BYTES:
                raise OSError("the server's reply is too long")
        return line.rstrip(b"\r\n").lower()
