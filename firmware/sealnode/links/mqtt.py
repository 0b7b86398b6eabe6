"""Frames as publishes in MQTT 3.1.1: QoS 0, a clean session, and a guarded socket.

umqtt.simple cannot send before an answer has come, and takes a call for each field of a packet.
"""

from sealnode import const
from sealnode.links.guard import Guard
from sealnode.protocol.frames import MAX_HYBRID_BYTES, MAX_OTHER_BYTES

if False:
    from collections.abc import Callable

    from sealnode.boards import Board
    from sealnode.protocol.frames import Buffer
    from sealnode.settings_types import Settings

_CONNECT = const(0x10)
_CONNACK = const(0x20)
_PUBLISH = const(0x30)
_SUBSCRIBE = const(0x82)
_SUBACK = const(0x90)
_PINGRESP = const(0xD0)
_CLEAN_SESSION = const(0x02)
_USER_AND_PASSWORD = const(0xC0)
_WRONG_LENGTH = const("the server sent a packet with a wrong length")


def _packet(kind: int, start: bytes, more_bytes: int = 0) -> bytes:
    """All but the last `more_bytes` of one of under 16 KiB."""
    length = len(start) + more_bytes
    return (
        bytes((kind, length) if length < 128 else (kind, length & 127 | 128, length >> 7)) + start
    )


def _text(text: str) -> bytes:
    encoded = text.encode()
    return len(encoded).to_bytes(2, "big") + encoded


class MqttLink:
    """A battery node's first connection waits for no answer before it publishes.

    Later ones do, since a broker that refuses a node with data unread may be heard as a bare reset.
    """

    def __init__(self, settings: "Settings", board: "Board", tick: "Callable[[], object]") -> None:
        self._settings = settings
        self._board = board
        self._guard = Guard(board, tick, settings["timeout_ms"])
        self._up = _text(
            settings.get("topic") or "%s/%s/up" % (settings["prefix"], settings["name"])
        )
        self._longest = MAX_HYBRID_BYTES if "-" in settings.get("curve", "") else MAX_OTHER_BYTES
        if self._longest > MAX_OTHER_BYTES:
            self._guard.room = memoryview(bytearray(len(self._up) + 2 + self._longest))
        self._is_hurried = settings.get("deep_sleep")
        self._head, self._frame_bytes = b"", -1
        self._awaited = 0
        # None stands for just now. Asking the time is dear, so that waits until the link is idle.
        self._sent_ms: int | None = None
        self._heard_ms: int | None = None
        self._pinged = False
        self.aim()

    def aim(self) -> None:
        self.server = "%s:%d" % (self._settings["mqtt_host"], self._settings["mqtt_port"])

    def open(self) -> bool:
        guard = self._guard
        if guard.sock:
            return False
        settings = self._settings
        names = settings["prefix"], settings["name"]
        flags, fields = _CLEAN_SESSION, _text(("%s/%s" % names).replace("/", "."))
        if user := settings.get("username"):
            flags |= _USER_AND_PASSWORD
            fields += _text(user) + _text(settings.get("password", ""))
        head = b"\0\4MQTT\4" + bytes((flags,)) + settings["keepalive_s"].to_bytes(2, "big")
        guard.begin()
        guard.connect((settings["mqtt_host"], settings["mqtt_port"]))
        self._awaited = _CONNACK
        for packet, answer in (
            (_packet(_CONNECT, head + fields), _CONNACK),
            (_packet(_SUBSCRIBE, b"\0\1" + _text("%s/%s/down" % names) + b"\0"), _SUBACK),
        ):
            guard.write(packet)
            if not self._is_hurried:
                guard.begin()
                guard.flush()
                while self._awaited == answer:
                    guard.check_deadline()
                    self._read_packet()
        self._sent_ms = self._heard_ms = None
        self._pinged = self._is_hurried = False
        return True

    def send(self, frame: "Buffer") -> None:
        length = len(frame)
        if length != self._frame_bytes:  # most frames are as long as the last
            self._head, self._frame_bytes = _packet(_PUBLISH, self._up, length), length
        self._guard.send(self._head, frame)
        self._sent_ms = None

    def receive(self, wait_ms: int) -> "bytes | None":
        guard = self._guard
        if guard.readable(wait_ms):
            guard.begin()
            self._heard_ms, self._pinged = None, False
            return self._read_packet()
        if guard.sock:
            self._keep_alive(self._board.now_ms())
        return None

    def close(self) -> None:
        self._guard.close()

    def _read_packet(self) -> "bytes | None":
        """Gives a publish's payload, which is empty if it is too long for a frame."""
        guard = self._guard
        kind, length = guard.read(2)
        is_publish = kind & 0xF6 == _PUBLISH and self._awaited != _CONNACK
        if not (is_publish or kind == (self._awaited or _PINGRESP)):
            raise OSError("the server does not speak MQTT")
        shift = 7
        while length >> shift:  # the top bit of each byte says that another follows
            if shift == 28:
                raise OSError(_WRONG_LENGTH)
            length += (guard.read(1)[0] - 1) << shift
            shift += 7
        # Our topic down is two letters longer than our topic up.
        body = guard.read(length, len(self._up) + 2 + self._longest)
        if is_publish:
            start = 2 + (body[0] << 8 | body[1]) if len(body) > 1 else 2
            if start > length:
                raise OSError(_WRONG_LENGTH)
            return body[start:] if length - start <= self._longest else b""
        if kind != _PINGRESP:
            if not body or body[-1]:
                from sealnode.links.refusals import explain

                raise OSError(explain(body[-1]) if body else _WRONG_LENGTH)
            self._awaited = _SUBACK if kind == _CONNACK else 0
        return None

    def _keep_alive(self, now_ms: int) -> None:
        """Pings after half a period of silence, and gives up after one and a half."""
        half_ms = self._settings["keepalive_s"] * 500
        self._sent_ms, self._heard_ms = self._sent_ms or now_ms, self._heard_ms or now_ms
        if now_ms - self._heard_ms > 3 * half_ms:
            raise OSError("the broker has gone silent")
        quiet_since = self._sent_ms if self._pinged else min(self._sent_ms, self._heard_ms)
        if now_ms - quiet_since > half_ms:
            self._guard.send(b"\xc0\0")
            self._sent_ms, self._pinged = now_ms, True
