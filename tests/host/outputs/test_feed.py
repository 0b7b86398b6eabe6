"""The feed, through a real Mosquitto."""

import json

import psutil
import pytest

from sealmote.home.folder import Home
from support.commands import Serve, eventually, exported, fixed_ports, output, reserved_port
from support.home_assistant import PASSWORD, Listener, Mosquitto, deliver, describe
from support.wired import WiredObserver
from support.wired_app import WiredApp
from support.workbench import edit


@pytest.fixture
def mosquitto(tmp_path, stack, home):
    broker = stack.enter_context(Mosquitto(tmp_path / "broker"))
    plain = broker.plain()
    edit(home, "feed", host=plain.host, port=plain.port, username=plain.username)
    home.secrets_file.write_text(f'feed_password = "{PASSWORD}"')
    return broker


def heard(listener):
    return [
        json.loads(each.payload) for each in listener.heard if each.topic.startswith("readings/")
    ]


def test_every_reading_comes_with_its_time_its_name_and_its_marks(home, mosquitto, stack):
    with WiredObserver(home) as observer:
        describe(attic := observer.enrol("attic"), sensor="simulated", runtime='"},{\\')
        for _ in range(40):
            attic.take()
            attic.now_ms += 1000
        observer.settle(attic)
        deliver(observer, observer.enrol("lab", lab=True, profile="plain"))
        observer.settle(WiredApp(home))
    listener = stack.enter_context(Listener(mosquitto))
    with Serve(home) as serve:
        eventually(lambda: len(heard(listener)) == 42)
        assert PASSWORD not in serve.stop()
    found = heard(listener)
    assert [each["time"] for each in found] == [row["time"] for row in exported(home)]
    assert (found[3]["id"], found[3]["sensor"]) == ("home/attic/sealed/1/1/3", "simulated")
    assert found[3]["runtime"] == '"},{\\'
    assert [each["node"] for each in found if not each["authenticated"]] == ["lab"]
    assert (found[-1]["values"], found[-1]["units"]) == (
        {"door": 0, "battery": 3.7},
        {"battery": "V"},
    )

    with Serve(home):  # it goes on where it stopped
        home.add_node("shed", {})
        output(home, "node", "run", "shed", "--count", 1)
        eventually(lambda: heard(listener)[-1]["node"] == "shed")
    assert len(heard(listener)) == 43


def test_what_comes_during_an_outage_follows_it(home, mosquitto, stack):
    home.add_node("attic", {})
    mosquitto.kill()
    serve = stack.enter_context(Serve(home))
    output(home, "node", "run", "attic", "--count", 33, "--interval", 0)
    assert any("feed: cannot reach" in line for line in serve.process.stderr)
    outputs = [
        child for child in psutil.Process(serve.process.pid).children() if "py" in child.name()
    ]
    outputs[0].suspend()  # until someone listens
    mosquitto.start()
    listener = stack.enter_context(Listener(mosquitto))
    outputs[0].resume()
    eventually(lambda: [each["seq"] for each in heard(listener)] == list(range(33)))


def test_the_nodes_broker_gets_a_warning(tmp_path, stack):
    home = Home.create(tmp_path / "own", fixed_ports(port := reserved_port()))
    edit(home, "feed", host="localhost", port=port)
    serve = stack.enter_context(Serve(home))
    line = next(line for line in serve.process.stderr if "plaintext" in line)
    assert "which is the nodes' broker" in line
    assert "give the feed a broker of its own" in line
