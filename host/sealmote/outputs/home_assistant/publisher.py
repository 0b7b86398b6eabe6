"""Decides what to send: what has changed, or all of it after a birth or a new connection."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from ...home.settings import NODE_NAME
from . import messages
from .devices import Device, Devices, State
from .messages import OFFLINE, ONLINE, Description, Topics

# State is not retained, so what is sent before Home Assistant has subscribed to it is lost.
_SUBSCRIBING_US = 2_000_000
_ECHO_US = 10_000_000
_IDENTITY = re.compile(NODE_NAME.pattern + r"(_\d+)?")


@dataclass
class _Sent:
    description: Description | None = None
    state: State | None = None
    diagnostics: dict[str, object] | None = None
    status: str = ""
    repeat_at: int | None = None


class Publisher:
    """`send(topic, payload, retain)`. Readings from before `started_at` are never sent.

    Times are by the stopwatch.
    """

    def __init__(
        self, topics: Topics, send: Callable[[str, str, bool], object], started_at: int
    ) -> None:
        self._topics = topics
        self._send = send
        self._started_at = started_at
        self._sent: dict[str, _Sent] = {}
        # By us, or by an earlier run. Home Assistant logs a warning if any other is removed.
        self._announced: set[str] = set()
        self._online = False
        self._echoed = False
        self._first_announced_at: int | None = None

    def subscriptions(self) -> list[str]:
        topics = self._topics
        orders = [topics.order("+", "+")] if topics.allow_orders else []
        return [topics.config("+"), topics.bridge, *topics.births, *orders]

    def start_again(self) -> None:
        self._sent.clear()
        self._online = False
        self._first_announced_at = None

    def hear(self, topic: str, payload: bytes) -> None:
        if topic in self._topics.births:
            if payload == ONLINE.encode():
                self.start_again()
        elif topic == self._topics.bridge:
            # The will of a connection that died in a power cut can come after we are back.
            if payload != ONLINE.encode():
                self._online = False
        elif payload and _IDENTITY.fullmatch(name := topic.split("/")[-2]):
            self._echoed = True
            self._announced.add(name)

    def is_ignored(self, now: int) -> bool:
        """In MQTT 3.1.1 a broker drops what its access list forbids, and says nothing."""
        since = self._first_announced_at
        return since is not None and not self._echoed and now > since + _ECHO_US

    def update(self, devices: Devices, now: int) -> None:
        if not devices.listed:
            return
        for name in self._announced - devices.by_identity.keys():
            self._send(self._topics.config(name), "", True)
            self._send(self._topics.status(name), "", True)
            self._sent.pop(name, None)
            self._announced.remove(name)
        for name, device in devices.by_identity.items():
            if device.description or name in self._announced:
                self._update_device(name, device, now)
        if not self._online:  # last, so that no status from an earlier connection counts
            self._send(self._topics.bridge, ONLINE, True)
            self._online = True

    def _update_device(self, name: str, device: Device, now: int) -> None:
        topics, sent = self._topics, self._sent.setdefault(name, _Sent())
        if (description := device.description) and sent.description != description:
            self._send(topics.config(name), messages.discovery(topics, name, description), True)
            self._announced.add(name)
            sent.description, sent.repeat_at = description, now + _SUBSCRIBING_US
            self._first_announced_at = self._first_announced_at or now
        if sent.repeat_at is not None and now >= sent.repeat_at:
            sent.state = sent.diagnostics = sent.repeat_at = None

        available, state = device.is_available(now), device.state
        if available and state and state != sent.state:
            if device.arrived_us >= self._started_at:
                for each in (*(edge for edge in device.edges if edge != state), state):
                    self._send(topics.state(name), json.dumps(each.values), False)
            sent.state = state
        device.edges.clear()
        if device.diagnostics and device.diagnostics != sent.diagnostics:
            self._send(topics.diagnostics(name), json.dumps(device.diagnostics), False)
            sent.diagnostics = device.diagnostics
        # After the state, or the value from before a silence would show for a moment.
        status = ONLINE if available else OFFLINE
        if status != sent.status:
            self._send(topics.status(name), status, True)
            sent.status = status
