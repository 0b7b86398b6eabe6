"""The bridge against a real Mosquitto, with a password and TLS."""

import json
import logging

import pytest

from sealmote.home.folder import Home
from sealmote.net.mqtt import Broker
from sealmote.outputs.home_assistant import service
from sealmote.store import database, orders
from support.commands import Serve, eventually, exported, output
from support.home_assistant import (
    PASSWORD,
    Listener,
    Mosquitto,
    bridge,
    deliver,
    make_certificates,
)
from support.wired import WiredObserver
from support.wired_app import WiredApp


@pytest.fixture(autouse=True)
def _hurry(monkeypatch):
    for name in ("_POLL_S", "_NETWORK_WAIT_S", "_FIRST_PAUSE_S", "_LONGEST_PAUSE_S"):
        monkeypatch.setattr(service, name, 0.05)


@pytest.fixture
def mosquitto(tmp_path, stack):
    return stack.enter_context(Mosquitto(tmp_path / "broker"))


@pytest.fixture(scope="module")
def nodes_broker(tmp_path_factory):
    with Mosquitto(tmp_path_factory.mktemp("nodes") / "broker") as running:
        yield running.plain()


@pytest.fixture
def await_retries(monkeypatch):
    """Waits until three more attempts to connect have begun, and so two have failed."""
    attempts, attempt = [], service._Bridge._stay_connected
    monkeypatch.setattr(
        service._Bridge, "_stay_connected", lambda self: attempts.append(self) or attempt(self)
    )

    def wait():
        attempts.clear()
        eventually(lambda: len(attempts) >= 3, 20)

    return wait


def warnings(caplog):
    return [each.getMessage() for each in caplog.records if each.levelno >= logging.WARNING]


def retained(mosquitto):
    with Listener(mosquitto) as late:
        return late.retained()


def test_a_home_with_no_section_is_left_alone(home, nodes_broker):
    with bridge(home, nodes_broker):
        assert list(home.keys_folder.iterdir()) == []


def test_discovery_outlives_a_birth_and_a_restart(
    home, observer, mosquitto, nodes_broker, caplog, await_retries
):
    topics = mosquitto.serve(home, discovery_prefix="ha")
    config, attic = topics.config("attic"), observer.enrol("attic")
    with bridge(home, nodes_broker):
        with Listener(mosquitto) as listener:
            deliver(observer, attic)
            listener.expect(topics.status("attic"), "online")
            listener.expect(topics.bridge, "online")
            assert json.loads(listener.on(topics.state("attic"))[0])["temperature_c"] == 21
            before = retained(mosquitto)
            assert before.keys() == {config, topics.status("attic"), topics.bridge}
            listener.client.publish("homeassistant/status", "online")
            eventually(lambda: len(listener.on(config)) == 2, 20)
        assert warnings(caplog) == []
        mosquitto.kill()
        eventually(lambda: any("cannot be reached" in each for each in warnings(caplog)), 20)
        await_retries()
        assert sum("cannot be reached" in each for each in warnings(caplog)) == 1
        mosquitto.start()
        eventually(lambda: retained(mosquitto) == before, 20)
    assert retained(mosquitto)[topics.bridge] == "offline"


def test_nodes_that_went_while_stopped_go_from_this_home_alone(
    home, observer, mosquitto, nodes_broker, tmp_path, stack
):
    other = Home.create(tmp_path / "other")
    topics, others = mosquitto.serve(home), mosquitto.serve(other)
    neighbour = stack.enter_context(WiredObserver(other))
    deliver(neighbour, neighbour.enrol("attic"))
    for name in ("attic", "cellar"):
        deliver(observer, observer.enrol(name))
    listener = stack.enter_context(Listener(mosquitto))
    with bridge(home, nodes_broker), bridge(other, nodes_broker):
        listener.expect(topics.bridge, "online")
        listener.expect(others.bridge, "online")
    ours, theirs = (json.loads(listener.on(each.config("attic"))[0]) for each in (topics, others))
    assert ours["device"]["identifiers"] != theirs["device"]["identifiers"]
    assert ours["state_topic"] != theirs["state_topic"]
    ids = [c["unique_id"] for d in (ours, theirs) for c in d["components"].values() if len(c) > 1]
    assert len(set(ids)) == len(ids) == 14

    home.revoke_node("attic")
    home.key_path("cellar").unlink()
    with bridge(home, nodes_broker):
        listener.expect(topics.status("attic"), "")
        listener.expect(topics.status("cellar"), "")
    left = {topics.bridge, others.bridge, others.config("attic"), others.status("attic")}
    assert retained(mosquitto).keys() == left


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("password", "check username"),
        ("authority", "certificate is not trusted"),
        ("name", "certificate is not trusted"),
        ("no tls", "check tls and port"),
    ],
)
def test_a_refusal_is_logged_once(
    home, mosquitto, nodes_broker, tmp_path, caplog, await_retries, fault, words
):
    changes = {
        "password": {"password": "wrong horse"},
        "authority": {"ca_file": str(make_certificates(tmp_path / "stranger"))},
        "name": {"host": "127.0.0.1"},
        "no tls": {"tls": False, "ca_file": None},
    }
    mosquitto.serve(home, **changes[fault])
    with bridge(home, nodes_broker):
        eventually(lambda: warnings(caplog), 20)
        await_retries()
    (line,) = warnings(caplog)
    assert words in line
    assert "horse" not in line
    assert retained(mosquitto) == {}


def test_the_nodes_broker_is_known_under_another_name(home, mosquitto, caplog):
    mosquitto.serve(home)
    with bridge(home, Broker("127.0.0.1", mosquitto.port, "test")):
        eventually(lambda: warnings(caplog), 20)
    (line,) = warnings(caplog)
    assert f"plaintext to localhost:{mosquitto.port}, which is the nodes' broker" in line


def test_the_nodes_broker_is_known_on_another_port(home, observer, mosquitto, caplog):
    mosquitto.serve(home)
    attic = observer.enrol("attic")
    with bridge(home, mosquitto.plain()):
        eventually(lambda: deliver(observer, attic) or warnings(caplog), 20)
    (line,) = warnings(caplog)
    assert "plaintext on the nodes' broker" in line


def test_serve_stores_without_the_broker_and_leaves_a_will(home, mosquitto, stack):
    topics = mosquitto.serve(home)
    home.add_node("attic", {})
    mosquitto.kill()
    serve = stack.enter_context(Serve(home))
    output(home, "node", "run", "attic", "--count", 1)
    (row,) = exported(home)
    mosquitto.start()
    listener = stack.enter_context(Listener(mosquitto))
    state = json.loads(eventually(lambda: listener.on(topics.state("attic")), 30)[0])
    assert state["temperature_c"] == float(row["temperature_c"])
    assert "attic (simulated)" in listener.on(topics.config("attic"))[0]
    listener.expect(topics.bridge, "online")
    serve.process.kill()
    listener.expect(topics.bridge, "offline")
    log = serve.process.stderr.read()
    assert log.count("cannot be reached") == 1
    assert PASSWORD not in log


@pytest.mark.parametrize("allowed", [True, False])
def test_an_order_needs_the_setting_and_is_never_a_retained_one(observer, stack, tmp_path, allowed):
    home, mosquitto = observer.home, stack.enter_context(Mosquitto(tmp_path / "orders"))
    topics = mosquitto.serve(home, allow_orders=allowed)
    observer.settle(WiredApp(home))
    listener = stack.enter_context(Listener(mosquitto))
    listener.client.publish(topics.order("porch", "speed"), "5", retain=True)
    listener.expect(topics.order("porch", "speed"), "5")
    stack.enter_context(bridge(home, mosquitto.plain()))
    listener.expect(topics.bridge, "online")
    listener.client.publish(topics.order("porch", "fan"), "1")
    listener.client.publish("homeassistant/status", "online")  # whose answer comes after that
    eventually(lambda: len(listener.on(topics.config("porch"))) == 2)
    with database.reading(home.store_file) as db:
        assert [str(order) for order in orders.latest(db, "porch")] == ["fan on"] * allowed
