"""A node's MQTT link that never blocks, so that one thread can run thousands of them.

It sends the packets that a board sends: MQTT 3.1.1, a clean session and QoS 0. paho would cost
the generator more than the observer that it measures.
"""

import selectors
import socket
import struct
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sealnode.protocol.frames import Buffer
    from sealnode.settings_types import Settings

_CONNECT, _CONNACK, _PUBLISH, _SUBSCRIBE, _SUBACK, _PINGREQ = 0x10, 0x20, 0x30, 0x82, 0x90, 0xC0
_CLEAN_SESSION = 2


class Waiting(Exception):
    """Raised where a board would block. The argument is for how many ms at most."""


def _text(text: str) -> bytes:
    return struct.pack(">H", len(text)) + text.encode()


def packet(kind: int, body: bytes) -> bytes:
    """Two bytes of length hold 16 KiB, which is enough for any frame."""
    high, low = divmod(len(body), 128)
    return bytes((kind, low | 128, high) if high else (kind, low)) + body


class LoadLink:
    """`selector` is given its socket, with `owner` as the data. Set `readable` when it is ready."""

    def __init__(
        self,
        settings: "Settings",
        now_ms: Callable[[], int],
        selector: selectors.BaseSelector,
        owner: object,
    ) -> None:
        self._now_ms = now_ms
        self._selector = selector
        self._owner = owner
        self._settings = settings
        self._timeout_ms: int = settings["timeout_ms"]
        self._ping_ms: int = settings["keepalive_s"] * 500
        topic = f"{settings['prefix']}/{settings['name']}"
        self._up = _text(f"{topic}/up")
        self._connect = (
            _text("MQTT")
            + struct.pack(">BBH", 4, _CLEAN_SESSION, settings["keepalive_s"])
            + _text(topic.replace("/", "."))
        )
        self._subscribe = b"\0\1" + _text(f"{topic}/down") + b"\0"
        self._socket: socket.socket | None = None
        self._dialling = self._subscribed = self.readable = False
        self._sent_ms = 0
        self._unread = b""
        self._frames: deque[bytes] = deque()
        self.aim()

    def aim(self) -> None:
        self._address = self._settings["mqtt_host"], self._settings["mqtt_port"]
        self.server = f"{self._address[0]}:{self._address[1]}"

    def open(self) -> bool:
        if self._subscribed:
            return False
        if not self._socket:
            self._dial()
        elif self.readable and self._dialling:
            self._dialling = self.readable = False
            self._selector.modify(self._socket, selectors.EVENT_READ, self._owner)
            self._write(_CONNECT, self._connect)  # which raises if the broker refused
        elif self.readable:
            self._read()
        if self._subscribed:
            return True
        if (left_ms := self._sent_ms + self._timeout_ms - self._now_ms()) <= 0:
            raise OSError("the server did not answer in time")
        raise Waiting(left_ms)

    def send(self, frame: "Buffer") -> None:
        self._write(_PUBLISH, self._up + frame)

    def receive(self, wait_ms: int) -> bytes | None:
        if self.readable:
            self._read()
        if self._frames:
            return self._frames.popleft()
        if self._subscribed and self._now_ms() - self._sent_ms > self._ping_ms:
            self._write(_PINGREQ, b"")
        raise Waiting(wait_ms)

    def close(self) -> None:
        if self._socket:
            self._selector.unregister(self._socket)
            self._socket.close()
        self._socket, self._unread = None, b""
        self._subscribed = self.readable = False
        self._frames.clear()

    def _dial(self) -> None:
        sock = self._socket = socket.socket()
        self._selector.register(sock, selectors.EVENT_WRITE, self._owner)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setblocking(False)
        sock.connect_ex(self._address)
        self._dialling, self._sent_ms = True, self._now_ms()

    def _write(self, kind: int, body: bytes) -> None:
        assert self._socket
        self._socket.sendall(packet(kind, body))
        self._sent_ms = self._now_ms()

    def _read(self) -> None:
        assert self._socket
        self.readable = False
        if not (received := self._socket.recv(4096)):
            raise OSError("the server closed the connection")
        data = self._unread + received
        while len(data) >= 2:
            start, length = 2, data[1]
            if length & 128:
                start, length = 3, length - 128 + 128 * sum(data[2:3])
            if len(data) < start + length:
                break
            self._consume(data[0], data[start : start + length])
            data = data[start + length :]
        self._unread = data

    def _consume(self, kind: int, body: bytes) -> None:
        if kind == _PUBLISH:
            self._frames.append(body[2 + int.from_bytes(body[:2]) :])
        elif kind in (_CONNACK, _SUBACK) and body[-1]:
            raise OSError("the broker refused the node")
        elif kind == _CONNACK:
            self._write(_SUBSCRIBE, self._subscribe)
        elif kind == _SUBACK:
            self._subscribed = True
