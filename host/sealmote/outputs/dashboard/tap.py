"""Listens at the broker as any of its clients could, to the nodes that someone is watching."""

import asyncio
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from sealnode.classic import wire

from ...net.mqtt import Broker, new_client
from ...support.clocks import wall_clock_us

_LINGER_S = 10
_MOST_NODES = 32
_KEPT_FRAMES = 24
_KEPT_BYTES = 64


class Heard(NamedTuple):
    at: int
    topic: str
    start: bytes  # of the payload
    size: int


@dataclass
class _Watch:
    topics: tuple[str, ...]
    ends_at: float = 0
    heard: deque[Heard] = field(default_factory=lambda: deque(maxlen=_KEPT_FRAMES))


class Tap:
    """It has a connection only while there is a watcher, and it never publishes."""

    def __init__(self, broker: Broker, prefix: str) -> None:
        self._broker, self._prefix = broker, prefix
        self._client: Client | None = None
        self._lock = threading.Lock()  # for the watches, which the network thread fills
        self._watches: dict[str, _Watch] = {}
        self.listening = False

    def watch(self, node: str) -> list[Heard]:
        """Call it again every few seconds. Returns the latest frames, newest first."""
        with self._lock:
            if is_new := node not in self._watches:
                if len(self._watches) == _MOST_NODES:
                    return []
                own = [f"{self._prefix}/{node}/{way}" for way in ("up", "down")]
                self._watches[node] = _Watch((*own, wire.topic(self._prefix, node)))
            watch = self._watches[node]
            watch.ends_at = time.monotonic() + _LINGER_S
            heard = list(reversed(watch.heard))
        if not self._client:
            self._connect()
        elif is_new:  # with no connection this does nothing, and `_on_connect` subscribes
            self._client.subscribe([(topic, 0) for topic in watch.topics])
        return heard

    async def run(self) -> None:
        """Ends the watches that are no longer renewed."""
        try:
            while True:
                await asyncio.sleep(_LINGER_S / 4)
                with self._lock:
                    over = [n for n, w in self._watches.items() if w.ends_at < time.monotonic()]
                    topics = [topic for node in over for topic in self._watches.pop(node).topics]
                if not self._watches:
                    await self._disconnect()
                elif topics and self._client:
                    self._client.unsubscribe(topics)
        finally:
            await self._disconnect()

    def _connect(self) -> None:
        client = self._client = new_client(self._broker, "dashboard")
        client.on_connect = self._on_connect
        client.on_subscribe = self._on_subscribe
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        client.connect_async(self._broker.host, self._broker.port)
        client.loop_start()

    async def _disconnect(self) -> None:
        client, self._client, self.listening = self._client, None, False
        if client:
            client.disconnect()
            await asyncio.to_thread(client.loop_stop)

    def _on_connect(self, client: Client, *_: object) -> None:
        with self._lock:
            topics = [(topic, 0) for watch in self._watches.values() for topic in watch.topics]
        if topics:
            client.subscribe(topics)

    def _on_subscribe(
        self, _client: Client, _data: object, _id: int, reasons: list[ReasonCode], _extra: object
    ) -> None:
        self.listening = not reasons[0].is_failure

    def _on_disconnect(self, client: Client, *_: object) -> None:
        if client is self._client:
            self.listening = False

    def _on_message(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        payload = bytes(message.payload)
        heard = Heard(wall_clock_us(), message.topic, payload[:_KEPT_BYTES], len(payload))
        with self._lock:
            for watch in self._watches.values():
                if heard.topic in watch.topics:
                    watch.heard.append(heard)
