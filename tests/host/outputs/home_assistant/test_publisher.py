"""What is published for what is stored, with real frames, a real store and a clock of our own."""

import json
import re
from dataclasses import replace
from unittest import mock

import pytest

from sealmote.home.keys import KeyFile
from sealmote.nodes.renaming import rename
from sealmote.outputs.home_assistant import messages
from sealmote.outputs.home_assistant.devices import Devices
from sealmote.outputs.home_assistant.identity import home_id
from sealmote.outputs.home_assistant.publisher import Publisher
from sealmote.store.boots import BootName
from sealmote.store.writer import Message, Setup
from sealmote.support.clocks import stopwatch_us, wall_clock_us
from sealmote.support.errors import UserError
from support.home_assistant import deliver, describe
from support.wired import WiredNode
from support.wired_app import WiredApp

TOPICS = messages.Topics("homeassistant", "0123456789ab")
CONFIG, STATE, STATUS = TOPICS.config("attic"), TOPICS.state("attic"), TOPICS.status("attic")
MEASURED = "temperature", "humidity", "pressure"


class Bridge:
    def __init__(self, home):
        self.devices = Devices(home)
        self.publisher = Publisher(TOPICS, lambda *each: self.sent.append(each), stopwatch_us())

    def poll(self, later_s=0):
        """Returns the payloads that it sent, by topic."""
        self.sent = []
        self.devices.refresh()
        self.publisher.update(self.devices, stopwatch_us() + int(later_s * 1e6))
        for topic, _, retained in self.sent:
            assert retained != topic.endswith(("/state", "/diagnostics"))
        sent = {topic: payload for topic, payload, _ in self.sent}
        self.diagnostics = {t: sent.pop(t) for t in list(sent) if t.endswith("/diagnostics")}
        return sent


@pytest.fixture
def bridge(home):
    return Bridge(home)


@pytest.fixture
def attic(observer, bridge):
    node = observer.enrol("attic")
    deliver(observer, node)
    bridge.poll()
    bridge.poll(2)
    return node


def test_a_reading_is_sent_once_and_a_missing_value_is_null(observer, bridge, attic):
    deliver(observer, attic, 0, None, 1009810)
    state = json.loads(bridge.poll()[STATE])
    measured = {"temperature_c": 0, "humidity_pct": None, "pressure_hpa": 1009.81}
    assert state == measured | {"dew_point_c": None, "sea_level_pressure_hpa": None}
    assert bridge.poll() == {}


def test_a_renamed_node_stays_the_same_device(home, observer, bridge, attic):
    KeyFile(1, (replace(home.key_file("attic").keys[0], holder="board"),)).save(
        home.key_path("attic")
    )
    with home.locked("observer", ""), mock.patch("sealmote.nodes.renaming._OBSERVER_S", 0):
        rename(home, "attic", "loft")
    assert bridge.poll() == {}
    deliver(observer, attic)
    sent = bridge.poll()
    config = json.loads(sent[CONFIG])
    assert config["device"]["name"].startswith("loft")
    assert config["device"]["identifiers"] == ["sealmote_0123456789ab_attic"]
    assert STATE in sent
    assert bridge.devices.name_of("attic") == "loft"
    home.settle_name("loft")
    deliver(observer, observer.enrol("attic"))
    assert TOPICS.config("attic_1") in bridge.poll()


def test_the_first_state_is_repeated_when_home_assistant_has_had_time(observer, bridge):
    deliver(observer, observer.enrol("attic"))
    first = bridge.poll()
    assert list(first) == [CONFIG, STATE, STATUS, TOPICS.bridge]
    assert bridge.poll(2) == {STATE: first[STATE]}


@pytest.mark.parametrize(
    ("choices", "silence_s"),
    [({}, 45), ({"interval_s": 0}, 15), ({"interval_s": 3600, "deep_sleep": True}, 10_830)],
)
def test_a_silent_node_turns_unavailable_by_its_interval(home, observer, choices, silence_s):
    bridge = Bridge(home)
    home.add_node("attic", choices)
    node = WiredNode("attic", home.key_file("attic").keys[0])
    deliver(observer, node)
    sent = bridge.poll()
    assert sent[STATUS] == "online"
    components = json.loads(sent[CONFIG])["components"]
    assert {components[key]["expire_after"] for key in MEASURED} == {silence_s}
    assert STATUS not in bridge.poll(silence_s - 5)
    assert bridge.poll(silence_s) == {STATUS: "offline"}
    deliver(observer, node, 2200)
    assert list(bridge.poll()) == [STATE, STATUS]


def test_of_a_backlog_only_the_present_reading_is_sent(observer, bridge, attic):
    for number in range(45):  # three frames, of which the second ends one interval ago
        attic.now_ms += 10_000
        attic.take(number)
    states = []
    while attic.backlog.held:
        observer.exchange(attic)
        states.append(bridge.poll().get(STATE))
    assert len(states) >= 3
    assert [json.loads(each)["temperature_c"] for each in states if each] == [0.44]


@pytest.mark.parametrize("age_ms", [60_000, 2**32])
def test_an_old_reading_does_not_make_a_node_available(observer, bridge, age_ms):
    node = observer.enrol("attic")
    describe(node, sensor="bme280")
    node.take()
    node.now_ms += age_ms
    observer.settle(node)
    sent = bridge.poll()
    assert sent[STATUS] == "offline"
    assert STATE not in sent | bridge.poll(2)


def test_rows_from_before_the_start_are_not_sent(home, attic):
    restarted = Bridge(home)
    sent = restarted.poll() | restarted.poll(2)
    assert sent.keys() == {CONFIG, STATUS, TOPICS.bridge}
    assert Bridge(home).poll(60)[STATUS] == "offline"


@pytest.mark.parametrize("profile", ["plain", "classic"])
def test_unauthenticated_rows_have_no_effect(observer, bridge, attic, profile):
    store, now = observer.store, wall_clock_us()
    with store.transaction():
        boot = store.boot(BootName("attic", 1, profile, 9))
        store.describe(boot, '{"sensor": "bme280"}')
        setup = Setup(profile, "mqtt", None, None, None, None)
        message = Message(now, 0, 1, False, 11, 40, None, None, None, None)
        store.add_message(boot, setup, message, [(now, 9900, 1, 1, None)])
    assert observer.rows()[-1]["temperature_c"] == 99
    assert bridge.poll() == {}


def test_a_node_whose_profile_is_unsealed_is_no_device(home, bridge, attic):
    home.settings_file.write_text('[nodes.attic]\nlab = true\nprofile = "plain"\n')
    assert bridge.poll() == {CONFIG: "", STATUS: ""}


def test_a_node_is_removed_once_even_from_a_broker_that_forgot_it(home, bridge, attic):
    home.revoke_node("attic")
    bridge.publisher.start_again()
    assert bridge.poll() == {CONFIG: "", STATUS: "", TOPICS.bridge: "online"}
    bridge.publisher.start_again()
    assert bridge.poll() == {TOPICS.bridge: "online"}


def test_a_home_that_cannot_be_read_removes_nothing(home, bridge):
    home.settings_file.write_text("[")
    bridge.publisher.hear(CONFIG, b"{}")
    with pytest.raises(UserError):
        bridge.poll()
    bridge.publisher.update(bridge.devices, stopwatch_us())
    assert bridge.sent == []


def test_a_revoked_node_goes_and_can_come_back(home, observer, bridge, attic):
    home.revoke_node("attic")
    assert bridge.poll() == {CONFIG: "", STATUS: ""}
    assert bridge.poll() == {}
    deliver(observer, observer.enrol("attic"))
    assert list(bridge.poll()) == [CONFIG, STATE, STATUS]
    home.key_path("attic").unlink()
    assert bridge.poll() == {CONFIG: "", STATUS: ""}


def test_a_node_that_is_deleted_from_the_settings_goes_unless_an_editor_was_saving(
    home, bridge, attic
):
    text = home.settings_file.read_text()
    for saved in "", text, "":
        home.settings_file.write_text(saved)
        assert bridge.poll() == {}
    assert bridge.poll() == {CONFIG: "", STATUS: ""}


def test_an_impossible_reading_is_sent_as_unknown(observer, bridge, attic):
    deliver(observer, attic, -14242, 0, 1_009_810)
    assert set(json.loads(bridge.poll()[STATE]).values()) == {None}


def test_a_damaged_file_removes_nothing(home, bridge, attic):
    home.key_path("attic").write_text("{")
    home.settings_file.write_text("[")
    assert bridge.poll() == {}


def test_a_birth_brings_everything_again_but_stale_state(bridge, attic):
    bridge.publisher.hear("homeassistant/status", b"offline")
    assert bridge.poll() == {}
    bridge.publisher.hear("homeassistant/status", b"online")
    assert list(bridge.poll()) == [CONFIG, STATE, STATUS, TOPICS.bridge]
    bridge.publisher.hear("homeassistant/status", b"online")
    assert list(bridge.poll(60)) == [CONFIG, STATUS, TOPICS.bridge]


def test_a_late_will_is_put_right(bridge, attic):
    bridge.publisher.hear(TOPICS.bridge, b"offline")
    assert bridge.poll() == {TOPICS.bridge: "online"}


def test_a_broker_that_drops_discovery_is_noticed(bridge, attic):
    later = stopwatch_us() + 11_000_000
    assert bridge.publisher.is_ignored(later)
    bridge.publisher.hear(CONFIG, b"{}")
    assert not bridge.publisher.is_ignored(later)


@pytest.mark.parametrize(
    ("sensor", "runtime", "name", "model"),
    [
        ("bme280", "hardware", "attic", "BME280"),
        ("simulated", "hardware", "attic (simulated)", "Simulated sensor"),
        ("simulated", "emulated", "attic (simulated)", "Simulated sensor on an emulated board"),
        ("replay", "host", "attic (replayed)", "Replayed readings on a computer"),
        ("{{ 1 }}", 7, "attic", "Unknown sensor"),
    ],
)
def test_a_device_says_what_it_is(observer, bridge, attic, sensor, runtime, name, model):
    describe(attic, sensor=sensor, runtime=runtime)
    observer.settle(attic)
    device = json.loads(bridge.poll()[CONFIG])["device"]
    assert (device["name"], device["model"]) == (name, model)


def test_discovery_keeps_to_the_documented_rules():
    """Those of https://www.home-assistant.io/integrations/mqtt/ and of its sensors."""
    units = {"temperature": "°C", "humidity": "%", "atmospheric_pressure": "hPa"}
    about = json.dumps({"firmware": 1, "machine": "ESP32"})
    config = json.loads(messages.discovery(TOPICS, "attic", messages.Description(about, 45)))
    assert re.fullmatch(r"homeassistant/device/([\w-]+/)?[\w-]+/config", CONFIG, re.ASCII)
    assert config["origin"]["name"]
    assert config["device"]["identifiers"]
    assert (config["device"]["sw_version"], config["device"]["hw_version"]) == ("1", "ESP32")
    assert "availability_topic" not in config
    assert config["availability"] == [{"topic": TOPICS.bridge}, {"topic": STATUS}]
    assert (config["availability_mode"], config["state_topic"]) == ("all", STATE)
    components = [config["components"][key] for key in MEASURED]
    assert len({each["unique_id"] for each in components}) == 3
    assert {each["platform"] for each in components} == {"sensor"}
    assert {each["device_class"]: each["unit_of_measurement"] for each in components} == units
    assert [each["value_template"] for each in components] == [
        f"{{{{ value_json['{key}'] }}}}"
        for key in ("temperature_c", "humidity_pct", "pressure_hpa")
    ]


def test_the_id_of_a_home_lasts_and_is_checked(home):
    first, path = home_id(home), home.keys_folder / "home-assistant.id"
    path.write_text(f"\ufeff{first.upper()}\r\n")
    assert home_id(home) == first
    path.write_text("a/#")
    with pytest.raises(UserError, match="is damaged"):
        home_id(home)


def test_a_sleeper_that_is_slow_to_join_is_published(home, observer, bridge):
    home.add_node("attic", {"deep_sleep": True})
    node = WiredNode("attic", home.key_file("attic").keys[0])
    node.take()
    node.now_ms += 11_000
    observer.settle(node)
    sent = bridge.poll()
    assert (sent[STATUS], json.loads(sent[STATE])["temperature_c"]) == ("online", 21)
    assert json.loads(bridge.diagnostics[TOPICS.diagnostics("attic")])["last_contact"]


def test_both_edges_of_a_pulse_are_sent_in_order(home, observer, bridge):
    observer.settle(node := WiredApp(home, "attic"))
    bridge.poll()
    for node.door in 1, 0:
        node.look(20)
    observer.settle(node)
    bridge.poll()
    assert [json.loads(text)["door"] for to, text, _ in bridge.sent if to == STATE] == [1, 0]


def test_controls_are_only_shown_until_orders_are_allowed(home, observer, bridge):
    observer.settle(WiredApp(home, "attic", label="Küche"))
    config = bridge.poll()[CONFIG]
    assert "command_topic" not in config
    assert json.loads(config)["device"]["name"] == "Küche"
    assert json.loads(config)["components"]["binary_sensor_fan"]["name"] == "Fan"
    assert not any("/set/" in topic for topic in bridge.publisher.subscriptions())
