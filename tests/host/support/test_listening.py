"""A port that is chosen before its server starts must not go to another program meanwhile."""

import asyncio
import errno
import socket
import sys

import pytest

from sealmote.net import broker
from sealmote.support.listening import listen, reserved
from support.commands import is_listening

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux can reserve a port")


def any_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_bound(port):
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError as error:
            return error.errno == errno.EADDRINUSE
    return False


def test_a_reserved_port_is_handed_to_nobody_else(stack):
    # Linux draws from about 7,000 ports, so 50 that were only found free would come up 35 times.
    ports = {stack.enter_context(reserved("127.0.0.1", 0, "--port"))[1] for _ in range(50)}
    assert len(ports) == 50
    assert not ports & {any_port() for _ in range(5000)}


def test_a_server_comes_and_goes_on_a_reserved_port():
    with reserved("127.0.0.1", 0, "--port") as (address, port):
        for _ in range(2):
            assert is_bound(port)
            assert not is_listening(port)
            with listen(address, port, "--port"):
                assert is_listening(port)


@pytest.mark.parametrize("chosen", ["mosquitto", "amqtt"])
def test_the_brokers_port_is_held_while_it_starts(chosen, monkeypatch):
    start, held = getattr(broker, f"_{chosen}"), []

    def watched(*arguments):
        held.append(is_bound(arguments[-1]))
        return start(*arguments)

    async def run():
        async with broker.own_broker("127.0.0.1", 0) as running:
            return is_listening(running.port)

    monkeypatch.setattr(broker, f"_{chosen}", watched)
    if chosen == "amqtt":
        monkeypatch.setenv("SEALMOTE_MOSQUITTO", "")
    assert asyncio.run(run())
    assert held == [True]
