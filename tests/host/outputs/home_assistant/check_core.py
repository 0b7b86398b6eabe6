"""`make home-assistant-check`: what a real Home Assistant core makes of our messages."""

import json
import os
import subprocess
from pathlib import Path

from sealmote.home.folder import Home
from support.commands import Serve, eventually, exported, output
from support.home_assistant import (
    PASSWORD,
    USERNAME,
    Listener,
    Mosquitto,
    bridge,
    deliver,
    describe,
)
from support.wired import WiredNode, WiredObserver

QUANTITIES = ("temperature", "humidity", "pressure")
UNAVAILABLE, ABSENT = ["unavailable"] * 3, [None] * 3


class Core:
    def __init__(self, folder, mosquitto):
        folder.mkdir(exist_ok=True)
        python, script = (
            os.environ["SEALMOTE_HOME_ASSISTANT"],
            Path(__file__).parent / "run_core.py",
        )
        self._process = subprocess.Popen(
            [python, script, folder], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        settings = {
            "broker": "localhost",
            "port": mosquitto.port,
            "protocol": "5",
            "username": USERNAME,
            "password": PASSWORD,
            "certificate": mosquitto.ca_file.read_text(),
        }
        print(json.dumps(settings), file=self._process.stdin, flush=True)

    def __enter__(self):
        self.ask()
        return self

    def __exit__(self, *_):
        try:
            self._process.communicate(timeout=30)
        finally:
            self._process.kill()

    def ask(self):
        print(file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def sensors(self, topics, node, key):
        found = self.ask()["entities"]
        names = [f"sealmote_{topics.home_id}_{node}_{each}" for each in QUANTITIES]
        return [found[name][key] if name in found else None for name in names]

    def expect(self, topics, node, states):
        eventually(lambda: self.sensors(topics, node, "state") == states, 40)


def test_two_homes_in_one_home_assistant(home, stack, tmp_path):
    mosquitto = stack.enter_context(Mosquitto(tmp_path / "broker"))
    nodes_broker = stack.enter_context(Mosquitto(tmp_path / "nodes")).plain()
    other = Home.create(tmp_path / "other")
    served, wired = mosquitto.serve(home), mosquitto.serve(other)
    serve = stack.enter_context(Serve(home))
    stack.enter_context(bridge(other, nodes_broker))
    observer = stack.enter_context(WiredObserver(other))

    def enrol(name, interval_s):
        other.add_node(name, {"interval_s": interval_s})
        node = WiredNode(name, other.key_file(name).keys[0])
        describe(node, sensor="bme280", runtime="hardware", machine="{{ 1 }}", firmware=1)
        return node

    attic, cellar = enrol("attic", 600), enrol("cellar", 0)
    deliver(observer, attic, 2135, 44200, 1009810)

    with Core(tmp_path / "core", mosquitto) as core:
        # A reading from before Home Assistant started comes with its birth message.
        core.expect(wired, "attic", ["21.35", "44.2", "1009.81"])
        assert core.sensors(wired, "attic", "unit") == ["°C", "%", "hPa"]
        assert core.sensors(wired, "attic", "entity_id")[0] == "sensor.attic_temperature"

        # A new node's only reading shows, beside another home's node of the same name.
        home.add_node("attic", {"interval_s": 600})
        output(home, "node", "run", "attic", "--count", 1)
        (row,) = exported(home)
        values = [row["temperature_c"], row["humidity_pct"], row["pressure_hpa"]]
        core.expect(served, "attic", values)
        assert core.sensors(served, "attic", "device") == ["attic (simulated)"] * 3

        deliver(observer, attic, 0, None, 1009810)
        core.expect(wired, "attic", ["0.0", "unknown", "1009.81"])

        deliver(observer, cellar)
        core.expect(wired, "cellar", ["21.0", "45.0", "1013.25"])
        core.expect(wired, "cellar", UNAVAILABLE)
        other.revoke_node("cellar")
        core.expect(wired, "cellar", ABSENT)
        assert core.ask()["log"] == []

    with Core(tmp_path / "core", mosquitto) as core:
        core.expect(served, "attic", values)
        serve.kill()
        core.expect(served, "attic", UNAVAILABLE)
        home.revoke_node("attic")
        stack.enter_context(Serve(home))
        core.expect(served, "attic", ABSENT)
        core.expect(wired, "attic", ["0.0", "unknown", "1009.81"])
        assert core.ask()["log"] == []

        # The control: Home Assistant's schema does refuse a message that breaks its rules.
        listener = stack.enter_context(Listener(mosquitto))
        wrong = listener.retained()[wired.config("attic")].replace("hPa", "hpa")
        listener.client.publish(wired.config("wrong"), wrong.replace("attic", "wrong"))
        eventually(lambda: any("hpa" in line for line in core.ask()["log"]), 20)
