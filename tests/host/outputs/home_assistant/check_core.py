"""`make home-assistant-check`: what a real Home Assistant core makes of our messages."""

import json
import os
import subprocess
from pathlib import Path

from sealmote.home.folder import Home
from support.commands import Background, Serve, eventually, exported, output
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

    def ask(self, *action):
        print(json.dumps(action) if action else "", file=self._process.stdin, flush=True)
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


APP = """
state = {"presses": 0}
def setup(node):
    node.sensor("battery", lambda: 3.7, unit="V", decimals=2, device_class="voltage")
    node.sensor("energy", lambda: 12, unit="kWh", device_class="energy")
    node.sensor("items", lambda: state["presses"], unit="{{ 1 }}")
    node.binary_sensor("door", lambda: 1, device_class="door")
    node.switch("fan", lambda on: print("fan is", on), initial=False)
    node.number("speed", lambda to: print("speed is", to), -10, 10, 0.5)
    node.button("chime", lambda: state.update(presses=state["presses"] + 1))
"""


def test_an_app_on_the_emulated_esp8266(home, stack, tmp_path):
    mosquitto = stack.enter_context(Mosquitto(tmp_path / "broker"))
    topics = mosquitto.serve(home, allow_orders=True)
    (home.folder / "porch.py").write_text(APP)
    home.add_node("porch", {"app": "porch.py", "label": "Küche", "altitude_m": 300})
    stack.enter_context(Serve(home))
    core = stack.enter_context(Core(tmp_path / "core", mosquitto))
    node = stack.enter_context(Background(home, "node", "run", "porch", "--runtime", "esp8266"))

    def shown(key="state"):
        prefix = f"sealmote_{topics.home_id}_porch_"
        return {k.removeprefix(prefix): v[key] for k, v in core.ask()["entities"].items()}

    def expect(**states):
        eventually(lambda: states.items() <= shown().items(), 30)

    expect(sensor_battery="3.7", binary_sensor_door="on", switch_fan="off", number_speed="unknown")
    expect(backlog="0", signal="unknown", orders_waiting="0", sensor_energy="12")
    assert shown()["last_contact"].startswith("20")
    assert float(shown()["sea_level_pressure"]) > float(shown()["pressure"]) + 30
    assert float(shown()["dew_point"]) < float(shown()["temperature"])
    assert (shown("unit")["sensor_items"], shown("device")["signal"]) == (
        "{{ 1 }}",
        "Küche (simulated)",
    )
    ids = shown("entity_id")
    core.ask("switch", "turn_on", {"entity_id": ids["switch_fan"]})
    core.ask("number", "set_value", {"entity_id": ids["number_speed"], "value": -2.5})
    core.ask("button", "press", {"entity_id": ids["button_chime"]})
    expect(switch_fan="on", number_speed="-2.5", sensor_items="1")
    assert "fan is True" in node.stop()

    (home.folder / "porch.py").write_text(APP.split('    node.sensor("energy"')[0])
    stack.enter_context(Background(home, "node", "run", "porch", "--runtime", "esp8266"))
    eventually(lambda: "switch_fan" not in shown(), 30)
    expect(sensor_battery="3.7")
    assert core.ask()["log"] == []
