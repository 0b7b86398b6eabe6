"""Settings that would leave a board unable to report, caught before it is touched."""

import pytest

from sealmote.home.folder import Home
from sealmote.home.provisioning import node_file
from sealmote.home.settings import NodeSettings
from sealmote.nodes.flash import chips, images, install, ports
from sealmote.nodes.flash.dialogue import Dialogue
from sealmote.nodes.flash.plan import plan
from sealmote.nodes.flash.request import Request
from sealmote.support.errors import UserError

HERE = '[serve]\nlisten = "0.0.0.0"\n[network]\naddress = "192.0.2.7"\n'


@pytest.fixture
def dry_run(tmp_path, monkeypatch):
    monkeypatch.setattr(ports, "find_port", lambda _: "COM3")
    monkeypatch.delenv("MICROPY_DIR", raising=False)

    def run(settings, secrets="", build=False):
        home = Home.create(tmp_path / "home", settings)
        (home.folder / "secrets.toml").write_text(secrets)
        return home, plan(home, Request("attic", None, None, False, None, build), Dialogue(False))

    return run


def given(home, address):
    home.add_node("attic", {})
    return node_file(home, "attic", home.key_file("attic").keys[0], address)


@pytest.mark.parametrize(
    ("broker", "dialled"),
    [
        ('host = "localhost"', "192.0.2.7"),
        ('host = "127.0.1.1"', "192.0.2.7"),
        ('host = "broker.example"', "broker.example"),
        ('host = "localhost"\nnode_host = "broker.example"', "broker.example"),
    ],
)
def test_a_board_dials_the_broker_that_the_dry_run_names(dry_run, broker, dialled):
    home, planned = dry_run(f"{HERE}[broker]\n{broker}\n")
    assert given(home, planned["address"])["mqtt_host"] == dialled
    assert planned["dials"] == f"{dialled}:1883"
    assert f"to report to {dialled}:1883" in str(planned["steps"])


def test_a_node_on_this_machine_dials_the_observers_broker(dry_run):
    home, _ = dry_run(f'{HERE}[broker]\nhost = "localhost"\nnode_host = "broker.example"\n')
    assert given(home, None)["mqtt_host"] == "localhost"


def test_a_lab_board_is_not_sent_to_itself_for_keys_or_time(dry_run):
    classic = '[classic]\nkey_server = "localhost"\nntp_server = "127.0.0.1"\n'
    home, planned = dry_run(f"{HERE}{classic}[nodes.attic]\nlab = true\n")
    node = given(home, planned["address"])
    assert node["key_host"] == node["ntp_host"] == "192.0.2.7"


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        (
            f'{HERE}[broker]\nhost = "pi.local"',
            "no mDNS, so it may not find pi.local",
        ),
        (f'{HERE}[broker]\nhost = "localhost"', "must listen on 192.0.2.7:1883"),
        ('[network]\naddress = "localhost"', "to a board, localhost is the board itself"),
    ],
)
def test_a_doubtful_host_is_warned_of(dry_run, capsys, settings, warning):
    dry_run(settings)
    (line,) = capsys.readouterr().err.splitlines()
    assert warning in line


@pytest.mark.parametrize(
    ("settings", "secrets", "cause"),
    [
        ("[nodes.attic]\npins = {sda = 4, scl = 4}", "", "sda and scl would both be GPIO 4"),
        ('[nodes.attic]\nbus = "spi"\npins = {sck = 14, cs = 14}', "", "both be GPIO 14"),
        ('[nodes.attic]\npins = {sda = "D9"}', "", "pins.sda: give a GPIO number from 0 to 48"),
        ("[nodes.attic]\npins = {sda = 24}", "", "no chip would do: .* cannot use GPIO 24"),
        ('[network]\naddress = "127.0.0.1000"', "", "address: an IPv4 address is four numbers"),
        ('[broker]\nhost = "192.168.1"', "", "host: an IPv4 address is four numbers"),
        (f'[network]\nwifi_ssid = "{"é" * 17}"', "", "at most 32 bytes"),
        (HERE, 'wifi_pasword = "correct horse"', "did you mean wifi_password"),
        (HERE, 'wifi_password = "horses"', "has 8 to 64 bytes"),
    ],
)
def test_a_dry_run_refuses(dry_run, settings, secrets, cause):
    with pytest.raises(UserError, match=cause) as caught:
        dry_run(settings, secrets)
    assert "horse" not in str(caught.value)


def test_what_only_a_board_cannot_use_does_not_stop_the_home(tmp_path):
    text = '[broker]\nhost = "127.1"\n[nodes.attic]\npins = {sda = 4, scl = 4}'
    assert Home.create(tmp_path, text).settings().nodes["attic"].pins.sda == 4


@pytest.mark.parametrize("build", [False, True])
def test_a_dry_run_names_each_chips_firmware_and_tools(dry_run, monkeypatch, build):
    monkeypatch.setattr(images, "needs", lambda board, _, built, extras: [f"{board} {built}"])
    _, planned = dry_run(HERE + "[nodes.attic]\nbacklog = 2000", build=build)
    assert list(planned["needs"]) == ["ESP32", "ESP32-S3", "ESP32-C3"]
    firmware, tools = planned["needs"]["ESP32-C3"]
    assert firmware == f"ESP32_C3 {build}"
    assert ("esptool" in tools, "mpremote" in tools, "mpy-cross" in tools) == (
        True,
        True,
        not build,
    )
    assert "does not fit an ESP8266" in planned["refused"]["ESP8266"]


def test_a_stock_image_is_refused_for_an_esp8266(tmp_path):
    (stock := tmp_path / "stock.bin").write_bytes(b"_boot.py\0inisetup.py\0")
    own_image = Request("attic", None, stock, False, None).writes_own_image("ESP8266")
    with pytest.raises(UserError, match="needs Sealmote's own firmware"):
        install.check_fit("ESP8266", "attic", NodeSettings(), own_image)


def test_a_pin_may_be_named_as_the_board_prints_it(dry_run):
    home, planned = dry_run(HERE + '[nodes.attic]\npins = {sda = "D2", scl = "gpio14"}')
    assert given(home, None)["pins"] == {"sda": 4, "scl": 14}
    assert list(planned["needs"]) == ["ESP8266"]
    assert "D2, a label of ESP8266 boards" in planned["refused"]["ESP32"]


@pytest.mark.parametrize(
    ("board", "choices", "cause"),
    [
        ("ESP8266", {"pins": {"sda": 5}}, "sda and scl would both be GPIO 5"),
        ("ESP32", {"pins": {"scl": 34}}, "cannot use GPIO 34 as scl"),
        ("ESP32_C3", {"cpu_mhz": 240}, "cannot run at 240 MHz"),
    ],
)
def test_a_chip_refuses_what_another_allows(board, choices, cause):
    chips.check("ESP32_S3", "attic", NodeSettings(**choices))
    with pytest.raises(UserError, match=cause):
        chips.check(board, "attic", NodeSettings(**choices))
