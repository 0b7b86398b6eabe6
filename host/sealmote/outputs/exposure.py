"""Warnings for when the readings, which reach an output unsealed, could be read on the way."""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from paho.mqtt.client import Client

from ..net.mqtt import Broker, new_client

_log = logging.getLogger(__name__)
_THIS_MACHINE = "this machine"
_OWNERS = {"home_assistant": "Home Assistant", "feed": "the feed"}


@contextmanager
def warning_of_exposure(
    broker: Broker, nodes_broker: Broker, states: str, section: str = "home_assistant"
) -> Iterator[None]:
    """`states` is the filter for our readings. Entering may wait on DNS."""
    places = _places(broker.host)
    advice = f"its clients can read them; give {_OWNERS[section]} a broker of its own"
    if not broker.tls and places != {_THIS_MACHINE}:
        _log.warning(
            "readings and the password go unencrypted to %s; set tls = true in [%s]",
            broker,
            section,
        )
    cluster = (nodes_broker.host, nodes_broker.port), *nodes_broker.others
    if any(broker.port == port and places & _places(host) for host, port in cluster):
        _log.warning(
            "readings go in plaintext to %s, which is the nodes' broker, and %s", broker, advice
        )
        yield
        return

    # No address shows a second listener, a port forward or a bridge, so look for the readings.
    def on_message(client: Client, *_: object) -> None:
        if client.on_message:
            client.on_message = None
            client.disconnect()
            _log.warning(
                "readings sent to %s come out in plaintext on the nodes' broker at %s, and %s",
                broker,
                nodes_broker,
                advice,
            )

    listener = new_client(nodes_broker, "exposure")
    listener.on_connect = lambda client, *_: client.subscribe(states)
    listener.on_message = on_message
    listener.connect_async(nodes_broker.host, nodes_broker.port)
    listener.loop_start()
    try:
        yield
    finally:
        listener.disconnect()
        listener.loop_stop()


def _places(host: str) -> set[str]:
    """Its addresses, with all of this machine's counted as one."""
    try:
        found = socket.getaddrinfo(host, 0, type=socket.SOCK_DGRAM)
    except (OSError, UnicodeError):
        return {host.lower()}
    places = set()
    for family, kind, _, _, address in found:
        try:
            with socket.socket(family, kind) as probe:
                probe.bind(address)
            places.add(_THIS_MACHINE)
        except OSError:
            if address[0] != "::1":  # which a hosts file lists even where IPv6 is off
                places.add(str(address[0]))
    return places
