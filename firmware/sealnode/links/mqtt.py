"""Frames as MQTT publishes, through umqtt.simple: QoS 0, a clean session, a guarded socket."""

from umqtt import simple

from sealnode.links.guard import Guard

if False:
    from collections.abc import Callable
    from typing import Any

    from sealnode.boards import Board
    from sealnode.protocol.frames import Buffer
    from sealnode.settings_types import Settings


class MqttLink:
    def __init__(self, settings: "Settings", board: "Board", tick: "Callable[[], object]") -> None:
        self._settings = settings
        self._board = board
        self._guard = Guard(board, tick, settings["timeout_ms"])
        self._client: Any = None
        self._topic = "%s/%s/" % (settings["prefix"], settings["name"])
        self._up = settings.get("topic", self._topic + "up").encode()
        self._frame: bytes | None = None
        self._keepalive_ms: int = settings["keepalive_s"] * 1000
        self._sent_ms = self._heard_ms = 0
        self._pinged = False
        self.aim()

    def aim(self) -> None:
        self.server = "%s:%d" % (self._settings["mqtt_host"], self._settings["mqtt_port"])

    def open(self) -> bool:
        if self._client:
            return False
        settings, user = self._settings, self._settings.get("username")
        client = simple.MQTTClient(
            self._topic[:-1].replace("/", ".").encode(),
            settings["mqtt_host"],
            settings["mqtt_port"],
            user and user.encode(),
            settings.get("password", "").encode(),
            settings["keepalive_s"],
        )
        client.set_callback(self._on_message)
        real, simple.socket = simple.socket, self._guard
        try:
            self._call(client.connect)
        finally:
            simple.socket = real
        self._call(client.subscribe, (self._topic + "down").encode())
        self._client = client
        self._sent_ms = self._heard_ms = self._board.now_ms()
        self._pinged = False
        return True

    def send(self, frame: "Buffer") -> None:
        self._sent_ms = self._call(self._client.publish, self._up, frame)

    def receive(self, wait_ms: int) -> "bytes | None":
        if self._guard.readable(wait_ms):
            self._frame = None
            self._heard_ms = self._call(self._client.wait_msg)
            self._pinged = False
            return self._frame
        if self._client:
            self._keep_alive(self._board.now_ms())
        return None

    def close(self) -> None:
        self._client = None
        self._guard.close()

    def _on_message(self, topic: bytes, frame: bytes) -> None:
        self._frame = frame

    def _keep_alive(self, now_ms: int) -> None:
        """Pings after half a period of silence, and gives up after one and a half."""
        if now_ms - self._heard_ms > self._keepalive_ms * 3 // 2:
            raise OSError("the broker has gone silent")
        quiet_since = self._sent_ms if self._pinged else min(self._sent_ms, self._heard_ms)
        if now_ms - quiet_since > self._keepalive_ms // 2:
            self._call(self._client.ping)
            self._sent_ms = now_ms
            self._pinged = True

    def _call(self, method: "Callable[..., object]", *arguments: object) -> int:
        """Returns when the call began."""
        now_ms = self._guard.begin()
        try:
            method(*arguments)
        except simple.MQTTException as refusal:
            from sealnode.links.refusals import explain

            raise OSError(explain(refusal.args[0]))
        except (AssertionError, IndexError, OverflowError):  # how umqtt meets a malformed packet
            raise OSError("the server does not speak MQTT")
        self._guard.flush()
        return now_ms
