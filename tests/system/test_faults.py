"""Parts of a running home are killed, and no reading is lost."""

import os
import signal

import pytest

from sealmote.home.overview import overview
from support.commands import Background, Serve, eventually, exported, is_listening, reserved_port

COUNT = 80
NODES = {
    "attic": ("esp8266", {}),
    "cellar": ("esp8266", {"transport": "http", "agreement": "ephemeral"}),
    "garage": ("micropython", {"agreement": "ephemeral"}),
    "kitchen": ("cpython", {}),
}


def stored(home):
    return [node["stored"] for node in overview(home)["nodes"]]


@pytest.mark.parametrize(
    "victim", ["observer", "broker", "gateway", pytest.param("amqtt", marks=pytest.mark.slow)]
)
def test_a_kill_in_the_middle_of_a_run_loses_nothing(home, stack, victim):
    ports = ("--http-port", reserved_port(), "--mqtt-port", reserved_port())
    env = {"SEALMOTE_MOSQUITTO": ""} if victim == "amqtt" else {}

    def start(part):
        return stack.enter_context(Serve(home, "--only", part, *ports, env=env))

    gateway, observer = start("gateway"), start("observer")
    assert gateway.broker.startswith("amqtt" if victim == "amqtt" else "mosquitto")
    nodes = []
    for name, (runtime, choices) in NODES.items():
        home.add_node(name, choices)
        words = ("node", "run", name, "--runtime", runtime, "--interval", 0.1, "--count", COUNT)
        nodes.append(stack.enter_context(Background(home, *words)))
    eventually(lambda: min(stored(home)) >= 3)

    if victim == "observer":
        observer.kill()
    elif victim == "broker":
        os.kill(*gateway.children(), signal.SIGKILL)
    else:
        gateway.kill()
        eventually(lambda: not is_listening(gateway.mqtt_port))  # its broker goes with it
    assert max(stored(home)) < COUNT, "the run was over before the kill"
    if victim != "broker":
        start("observer" if victim == "observer" else "gateway")

    assert [node.result()["taken"] for node in nodes] == [COUNT] * len(NODES)
    rows = exported(home)
    for name in NODES:
        assert [int(row["seq"]) for row in rows if row["node"] == name] == list(range(COUNT))
    assert max(int(row["readings"]) for row in rows) > 1, "no backlog built up"
