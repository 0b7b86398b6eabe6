"""A Mosquitto with a password and TLS for Home Assistant, and a home that publishes to it."""

import asyncio
import json
import subprocess
import threading
from contextlib import contextmanager
from typing import NamedTuple

from sealmote.net.mqtt import Broker, new_client
from sealmote.outputs.home_assistant.identity import home_id
from sealmote.outputs.home_assistant.messages import Topics
from sealmote.outputs.home_assistant.service import publishing
from sealmote.support.files import write_private
from sealnode.protocol import records

from .commands import eventually
from .mosquitto import GuardedMosquitto

USERNAME, PASSWORD = "sealmote", "correct horse"


def make_certificates(folder):
    """A test authority, ca.pem, and its certificate for localhost."""
    folder.mkdir()
    new = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    for options in (
        "-subj /CN=authority -keyout ca.key -out ca.pem -addext keyUsage=keyCertSign",
        "-subj /CN=localhost -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run(f"{new} {options}".split(), cwd=folder, check=True, capture_output=True)
    return folder / "ca.pem"


class Mosquitto(GuardedMosquitto):
    def __init__(self, folder, access=None):
        self.ca_file = make_certificates(folder)
        rules = f"user {USERNAME}\n{access or 'topic readwrite #'}\n"
        super().__init__(folder, {USERNAME: PASSWORD}, rules)

    def plain(self):
        return Broker("127.0.0.1", self.plain_port, "test", USERNAME, PASSWORD)

    def serve(self, home, password=PASSWORD, **changes):
        """Names this broker in the home's settings, and returns the home's topics."""
        section = {
            "host": "localhost",
            "port": self.port,
            "username": USERNAME,
            "tls": True,
            "ca_file": str(self.ca_file),
        } | changes
        lines = [f"{key} = {json.dumps(value)}\n" for key, value in section.items() if value]
        with home.settings_file.open("a") as file:
            file.write("\n[home_assistant]\n" + "".join(lines))
        write_private(home.folder / "secrets.toml", f'home_assistant_password = "{password}"\n')
        return Topics(section.get("discovery_prefix", "homeassistant"), home_id(home))


class Heard(NamedTuple):
    topic: str
    payload: str
    retained: bool


class Listener:
    """Hears everything. It starts with what the broker has retained."""

    def __init__(self, mosquitto):
        self.heard = []
        self.client = client = new_client(mosquitto.plain(), "listener")
        client.on_message = lambda _client, _data, message: self.heard.append(
            Heard(message.topic, message.payload.decode(), message.retain)
        )
        client.connect("127.0.0.1", mosquitto.plain_port)
        client.subscribe("#")
        client.publish("test/ready", "ready")
        client.loop_start()
        self.expect("test/ready", "ready")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()

    def on(self, topic):
        return [each.payload for each in self.heard if each.topic == topic]

    def expect(self, topic, payload):
        eventually(lambda: self.on(topic)[-1:] == [payload], 20)

    def retained(self):
        return {each.topic: each.payload for each in self.heard if each.retained}


@contextmanager
def bridge(home, nodes_broker):
    stopping, started = threading.Event(), threading.Event()

    async def run():
        async with publishing(home, nodes_broker):
            started.set()
            await asyncio.to_thread(stopping.wait)

    thread = threading.Thread(target=lambda: asyncio.run(run()))
    thread.start()
    try:
        assert started.wait(10)
        yield
    finally:
        stopping.set()
        thread.join()


def describe(node, **about):
    node.sender.notify(records.pack(records.ABOUT, json.dumps(about).encode()))


def deliver(observer, node, *values):
    node.take(*values)
    observer.settle(node)
