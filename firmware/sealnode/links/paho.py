"""Frames as MQTT publishes from a CPython node, through paho: QoS 0 and a clean session."""

import socket
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, error_string
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode

if False:
    from sealnode.protocol.frames import Buffer
    from sealnode.settings_types import Settings

_SLICE_S = 0.25
_KEPT_BYTES = 128 * 1024  # holds MQTT's longest topic, and more than any frame


class CappedClient(Client):
    """Keeps at most 256 KiB of a packet, where paho would take MQTT's limit of 256 MB.

    A longer one arrives without its middle, still too long for a frame, and the connection goes on.
    paho has no setting for this, so it takes two of its private names.
    """

    def _sock_recv(self, bufsize: int) -> bytes:
        del self._in_packet["packet"][_KEPT_BYTES:]
        return super()._sock_recv(min(bufsize, _KEPT_BYTES))


class PahoLink:
    def __init__(self, settings: "Settings", tick: Callable[[], object]) -> None:
        self._settings = settings
        self._tick = tick
        self._topic = f"{settings['prefix']}/{settings['name']}"
        self._up: str = settings.get("topic", self._topic + "/up")
        self._client: Client | None = None
        self._frames: deque[bytes] = deque(maxlen=8)
        self.aim()

    def aim(self) -> None:
        self.server = f"{self._settings['mqtt_host']}:{self._settings['mqtt_port']}"

    def open(self) -> bool:
        if self._client:
            return False
        settings, timeout_s = self._settings, self._settings["timeout_ms"] / 1000
        answers: list[Any] = []  # to CONNECT, then to SUBSCRIBE
        client = self._client = CappedClient(
            CallbackAPIVersion.VERSION2, self._topic.replace("/", "."), reconnect_on_failure=False
        )
        client.on_socket_open = send_at_once
        client.on_connect = lambda _client, _data, _flags, reason, _extra: answers.append(reason)
        client.on_subscribe = lambda _client, _data, _id, reasons, _extra: answers.extend(reasons)
        client.on_message = lambda _client, _data, message: self._frames.append(
            bytes(message.payload)
        )
        client.username_pw_set(settings.get("username"), settings.get("password"))
        client.connect_timeout = timeout_s
        deadline = time.monotonic() + timeout_s
        client.connect(settings["mqtt_host"], settings["mqtt_port"], settings["keepalive_s"])
        self._await(client, answers, deadline)
        client.subscribe(self._topic + "/down")
        self._await(client, answers, deadline)
        return True

    def send(self, frame: "Buffer") -> None:
        if not self._client:
            raise OSError("not connected")
        _check(self._client.publish(self._up, bytes(frame)).rc)

    def receive(self, wait_ms: int) -> bytes | None:
        if not self._client:
            time.sleep(wait_ms / 1000)
        elif not self._frames:
            _check(self._client.loop(wait_ms / 1000))
        return self._frames.popleft() if self._frames else None

    def close(self) -> None:
        client, self._client = self._client, None
        if client:
            client.disconnect()
            if sock := client.socket():
                sock.close()

    def _await(self, client: Client, answers: list[Any], deadline: float) -> None:
        while not answers:
            if time.monotonic() > deadline:
                raise OSError("the server did not answer in time")
            self._tick()
            try:
                result = client.loop(_SLICE_S)
            except (KeyError, ValueError):  # how paho meets a reason code that does not exist
                raise OSError("the server does not speak MQTT") from None
            if not answers:
                _check(result)
        if (reason := answers.pop()).is_failure:
            raise OSError(f"the broker refused the node: {reason}")


def send_at_once(_client: Client, _data: object, sock: Any) -> None:
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def _check(result: MQTTErrorCode) -> None:
    if result != MQTTErrorCode.MQTT_ERR_SUCCESS:
        raise OSError(error_string(result))
