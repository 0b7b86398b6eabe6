"""Keeps a connection to Home Assistant's broker, on a thread that nothing else waits for."""

import asyncio
import logging
import threading
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from ...home import ordering
from ...home.folder import Home
from ...net.mqtt import Broker, explain, new_client
from ...support.clocks import stopwatch_us
from ...support.errors import UserError
from ..exposure import warning_of_exposure
from .devices import Devices
from .identity import home_id
from .messages import OFFLINE, Topics
from .publisher import Publisher

_log = logging.getLogger(__name__)
_KEEPALIVE_S = 30
_POLL_S = 0.5
_NETWORK_WAIT_S = 0.1
_STEADY_S = 1  # a broker that drops us sooner than this is refusing us
_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.5, 15
_STOP_S = 3


def check(home: Home) -> None:
    """Raises what would stop `publishing` from starting."""
    if section := home.settings().home_assistant:
        home_id(home)
        new_client(Broker.named(home, section, None), "check")


@asynccontextmanager
async def publishing(home: Home, nodes_broker: Broker) -> AsyncIterator[None]:
    """Does nothing in a home with no [home_assistant]."""
    section = home.settings().home_assistant
    if not section:
        yield
        return
    broker = Broker.named(home, section, home.secrets().home_assistant_password)
    topics = Topics(section.discovery_prefix, home_id(home), section.allow_orders)
    bridge = _Bridge(home, broker, topics)
    # A daemon, since a look-up or a TLS handshake that hangs cannot be interrupted.
    thread = threading.Thread(
        target=bridge.run, args=[nodes_broker], name="home-assistant", daemon=True
    )
    thread.start()
    try:
        yield
    finally:
        bridge.stopping.set()
        await asyncio.to_thread(thread.join, _STOP_S)


class _Bridge:
    """All goes at QoS 0: at QoS 1, paho would deliver old state after an outage."""

    def __init__(self, home: Home, broker: Broker, topics: Topics) -> None:
        self.stopping = threading.Event()
        self._home, self._broker = home, broker
        self._topics = topics
        self._devices = Devices(home)
        self._publisher = Publisher(topics, self._send, stopwatch_us())
        self._accepted = False
        self._refusal = ""
        self._faults: set[str] = set()  # of this outage, each logged once
        self._home_fault = ""
        self._pause_s = _FIRST_PAUSE_S
        client = self._client = new_client(broker, "home_assistant")
        client.will_set(topics.bridge, OFFLINE, retain=True)
        client.on_connect = self._on_connect
        client.on_message = self._on_message
        client.message_callback_add(topics.order("+", "+"), self._on_order)

    def run(self, nodes_broker: Broker) -> None:
        with warning_of_exposure(self._broker, nodes_broker, self._topics.state("+")):
            while not self.stopping.is_set():
                try:
                    self._stay_connected()
                except OSError as error:
                    self._report(f"cannot be reached: {explain(error)}")
                except Exception as error:  # the thread must outlive a fault of ours too
                    self._report(f"was left after an error: {error!r}")
                self.stopping.wait(self._pause_s)
                self._pause_s = min(2 * self._pause_s, _LONGEST_PAUSE_S)

    def _stay_connected(self) -> None:
        client, broker = self._client, self._broker
        self._accepted, self._refusal = False, ""
        client.connect(broker.host, broker.port, _KEEPALIVE_S)
        began, poll_at, steady, ignored = time.monotonic(), 0.0, False, False
        while not client.loop(_NETWORK_WAIT_S):
            if self.stopping.is_set():
                self._leave()
                return
            if not self._accepted or time.monotonic() < poll_at:
                continue
            self._refresh()
            self._publisher.update(self._devices, stopwatch_us())
            poll_at = time.monotonic() + _POLL_S
            if not steady and time.monotonic() > began + _STEADY_S:
                steady, self._pause_s = True, _FIRST_PAUSE_S
                self._faults.clear()
                _log.info("publishing to Home Assistant's broker at %s", broker)
            if not ignored and (ignored := self._publisher.is_ignored(stopwatch_us())):
                _log.warning(
                    "Home Assistant's broker at %s does not pass on %s; check its access list",
                    broker,
                    self._topics.config("+"),
                )
        if not steady:  # otherwise the next attempt says what is wrong, if anything still is
            self._report(
                self._refusal
                or "ends the connection; check tls and port, and that it allows retained messages"
            )

    def _refresh(self) -> None:
        """While the home cannot be read, its nodes fall silent in their own time."""
        try:
            self._devices.refresh()
            self._home_fault = ""
        except (UserError, OSError) as error:
            if str(error) != self._home_fault:
                self._home_fault = str(error)
                _log.warning("Home Assistant gets no readings: %s", error)

    def _leave(self) -> None:
        """A broker discards the will of a client that disconnects in good order."""
        self._client.publish(self._topics.bridge, OFFLINE, retain=True)
        self._client.disconnect()
        give_up_at = time.monotonic() + _STOP_S
        while not self._client.loop(_NETWORK_WAIT_S) and time.monotonic() < give_up_at:
            pass

    def _report(self, fault: str) -> None:
        if fault not in self._faults:
            self._faults.add(fault)
            _log.warning("Home Assistant's broker at %s %s; retrying", self._broker, fault)

    def _on_connect(
        self, client: Client, _data: object, _flags: object, reason: ReasonCode, _extra: object
    ) -> None:
        if reason.is_failure:
            self._refusal = (
                f"refuses us ({reason}); check username in [home_assistant],"
                " and home_assistant_password in secrets.toml"
            )
            return
        self._accepted = True
        self._publisher.start_again()
        client.subscribe([(topic, 0) for topic in self._publisher.subscriptions()])

    def _on_message(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        self._publisher.hear(message.topic, bytes(message.payload))

    def _on_order(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        """A retained one is from the past, and would be obeyed again at each connection."""
        if not self._topics.allow_orders or message.retain:
            return
        node, _, name = message.topic.split("/")[-3:]
        try:
            ordering.give(
                self._home,
                self._devices.name_of(node),
                name,
                message.payload[:64].decode(errors="replace"),
            )
        except UserError as error:
            _log.warning("an order from Home Assistant is refused: %s", error)

    def _send(self, topic: str, payload: str, retain: bool) -> None:
        self._client.publish(topic, payload, retain=retain)
