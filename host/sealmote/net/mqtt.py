"""The host's connection to the nodes' broker, which comes back by itself after a fault."""

import asyncio
import itertools
import logging
import secrets
import ssl
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, TypeVar

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode
from pydantic import SecretStr

from sealnode.links.paho import CappedClient, send_at_once

from ..home.folder import Home
from ..home.settings import BrokerSettings, FeedSettings, HomeAssistantSettings
from ..support.errors import UserError
from .bulk_client import BulkClient, publish_packet

_log = logging.getLogger(__name__)
_paho_log = logging.getLogger("paho")
# We report on the connection ourselves, so all that we want from paho is a fault in a callback.
_paho_log.addFilter(lambda record: "exception" in str(record.msg))
_KEEPALIVE_S = 30
_FIRST_ANSWER_S = 10
_MOST_UNSENT = 4096  # frames; paho sets no limit at QoS 0
_MOST_FOLLOWED = 8192  # nodes; twice the gateway's connections
_C = TypeVar("_C", bound=Client)


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    description: str
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: bool = False
    ca_file: Path | None = None  # without it, TLS trusts the system's authorities
    others: tuple[tuple[str, int], ...] = ()  # hosts and ports of the same cluster

    @staticmethod
    def named(
        home: Home,
        section: BrokerSettings | HomeAssistantSettings | FeedSettings,
        password: SecretStr | None,
    ) -> "Broker":
        """The one that a section of the home's settings describes."""
        return Broker(
            section.host,
            section.port,
            "outside",
            section.username,
            password.get_secret_value() if password else None,
            section.tls,
            home.folder / section.ca_file if section.ca_file else None,
            tuple(section.other_addresses()) if isinstance(section, BrokerSettings) else (),
        )

    def __str__(self) -> str:
        first = f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
        return " or ".join([first, *(f"{host}:{port}" for host, port in self.others)])


def new_client(broker: Broker, role: str) -> Client:
    """Not yet connected. With TLS it verifies the broker's certificate and name."""
    return new_client_of(CappedClient, broker, role)


def new_client_of(kind: type[_C], broker: Broker, role: str) -> _C:
    # An underscore is in no node's name, so no node's client id can be the same.
    client = kind(CallbackAPIVersion.VERSION2, f"{role}_{secrets.token_hex(6)}")
    client.username_pw_set(broker.username, broker.password)
    if broker.tls:
        client.tls_set_context(_tls_context(broker.ca_file))
    client.reconnect_delay_set(1, 4)
    client.enable_logger(_paho_log)
    client.suppress_exceptions = True  # logged, where they would silently end the thread
    client.on_socket_open = send_at_once
    if broker.others:
        addresses = itertools.cycle([(broker.host, broker.port), *broker.others])

        def take_turns(*_: object) -> None:  # paho has no public way, in the midst of reconnecting
            client._host, client._port = next(addresses)

        client.on_pre_connect = take_turns
        client.reconnect_delay_set(1, 1)
    return client


def explain(error: BaseException | None) -> str:
    """Why a connection could not be made, and what to check."""
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = error.verify_message.rstrip(".")
        return f"its certificate is not trusted ({cause}); check ca_file and host"
    if isinstance(error, ssl.SSLError | ConnectionResetError):
        return "the TLS handshake failed; check that port is the broker's TLS port"
    return f"{getattr(error, 'strerror', None) or error}; start it, or correct host and port"


def _tls_context(ca_file: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # TLS 1.2 or later, chain and name checked
    if not ca_file:
        context.load_default_certs()
        return context
    try:
        context.load_verify_locations(ca_file)
    except OSError as error:
        cause = "not a certificate in PEM" if isinstance(error, ssl.SSLError) else error.strerror
        raise UserError(f"{ca_file}: {cause}; correct ca_file in sealmote.toml") from None
    return context


class Connection:
    """Hears the nodes' `up` or `down` topics, and publishes to the other ones.

    Of `down` it hears only the nodes that it has published for, since most replies are to others.

    `deliver(node, frame)` runs on the network thread, and must not block. `also` is one more
    topic, with its node's name next to last, which the broker is free to refuse.
    """

    def __init__(
        self,
        broker: Broker,
        prefix: str,
        hears: Literal["up", "down", "classic"],
        deliver: Callable[[str, bytes], None],
        also: str | None = None,
    ) -> None:
        self._broker = broker
        self._prefix = prefix
        # No node is called "_". That subscription only shows whether the broker allows any.
        self._follows = hears == "down"
        self._followed: dict[str, None] = {}  # the latest last
        self._topics = [
            f"{prefix}/{'_' if self._follows else '+'}/{hears}",
            *([also] if also else []),
        ]
        self._speaks, self._role = ("up", "gateway") if hears == "down" else ("down", "observer")
        self._deliver = deliver
        self._answered = threading.Event()
        self._refusal = ""
        self._subscribed = False
        self._unmarked = _MOST_UNSENT
        self._marks: deque[MQTTMessageInfo] = deque(maxlen=2)  # half of _MOST_UNSENT apart
        client = self._client = new_client_of(BulkClient, broker, self._role)
        client.on_connect_fail = self._on_connect_fail
        client.on_connect = self._on_connect
        client.on_subscribe = self._on_subscribe
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        client.on_payload = self._on_payload

    async def __aenter__(self) -> Self:
        await asyncio.to_thread(self._connect)
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self._close)

    @property
    def is_connected(self) -> bool:
        return self._subscribed

    def publish(self, node: str, frame: bytes) -> None:
        if self._follows and self._subscribed and not self._is_stalled():
            self._follow(node)
        self.publish_all([(node, frame)])

    def publish_all(self, frames: Sequence[tuple[str, bytes]]) -> None:
        """With no connection, or a stalled one, they are dropped and the nodes send again."""
        if frames and self._subscribed and not self._is_stalled():
            prefix, speaks = self._prefix, self._speaks
            sending = self._client.publish_packets(
                publish_packet(f"{prefix}/{node}/{speaks}".encode(), frame)
                for node, frame in frames
            )
            self._unmarked += len(frames)
            if self._unmarked >= _MOST_UNSENT // 2:
                self._marks.append(sending)
                self._unmarked = 0

    def read_every(self, seconds: float) -> None:
        """With 0, each frame is read, and so timed, as it arrives."""
        self._client.rest_s = seconds

    def _follow(self, node: str) -> None:
        followed = self._followed
        if node in followed:
            del followed[node]
        else:
            self._client.subscribe(f"{self._prefix}/{node}/down")
        followed[node] = None
        if len(followed) > _MOST_FOLLOWED:
            del followed[oldest := next(iter(followed))]
            self._client.unsubscribe(f"{self._prefix}/{oldest}/down")

    def _is_stalled(self) -> bool:
        try:
            return len(self._marks) == 2 and not self._marks[0].is_published()
        except RuntimeError:  # paho dropped that frame with its connection
            return False

    def _connect(self) -> None:
        broker = self._broker
        for left in reversed(range(1 + len(broker.others))):
            try:
                self._client.connect(broker.host, broker.port, _KEEPALIVE_S)
                break
            except OSError as error:
                if not left:
                    raise UserError(
                        f"cannot reach the broker at {broker}: {explain(error)}"
                        " under [broker] in sealmote.toml"
                    ) from None
        self._client.loop_start()
        self._answered.wait(_FIRST_ANSWER_S)
        if not self._subscribed:
            hint = "" if broker.tls else " without tls"
            cause = self._refusal or f"does not answer in MQTT{hint}"
            self._close()
            raise UserError(
                f"the broker at {broker} {cause};"
                " check [broker] in sealmote.toml, and broker_password in secrets.toml"
            )

    def _close(self) -> None:
        self._subscribed = False
        self._client.disconnect()
        self._client.loop_stop()

    def _on_connect_fail(self, _client: Client, _data: object) -> None:
        # paho passes no cause, but calls this while it handles the exception.
        self._refuse(f"is out of the {self._role}'s reach: {explain(sys.exception())}")

    def _on_connect(
        self, client: Client, _data: object, _flags: object, reason: ReasonCode, _extra: object
    ) -> None:
        if reason.is_failure:
            self._refuse(f"refused the {self._role} ({reason})")
        else:
            client.subscribe([(topic, 0) for topic in self._topics])

    def _on_subscribe(
        self, _client: Client, _data: object, _id: int, reasons: list[ReasonCode], _extra: object
    ) -> None:
        if reasons[0].is_failure:
            self._refuse(f"does not let the {self._role} subscribe to {self._prefix}/")
            return
        if self._subscribed:  # this is about a node that is followed
            return
        if self._answered.is_set():
            _log.info("the %s is connected to the broker again", self._role)
        self._followed = {}
        self._subscribed, self._refusal = True, ""
        self._answered.set()

    def _refuse(self, refusal: str) -> None:
        if self._answered.is_set() and refusal != self._refusal:
            _log.error("the broker at %s %s", self._broker, refusal)
        self._refusal = refusal
        self._answered.set()

    def _on_disconnect(self, *_: object) -> None:
        if self._subscribed:
            _log.warning("the %s has lost the broker at %s; retrying", self._role, self._broker)
        self._subscribed = False
        self._answered.set()

    def _on_message(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        self._on_payload(message.topic.encode(), bytes(message.payload))

    def _on_payload(self, topic: bytes, payload: bytes) -> None:
        node = topic.rpartition(b"/")[0].rpartition(b"/")[2]
        self._deliver(node.decode(errors="replace"), payload)
