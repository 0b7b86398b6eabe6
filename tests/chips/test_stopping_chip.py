"""A chip that gives up is left with its radio off, and never by `sys.exit`."""

import json

import pytest

from sealmote.home.provisioning import node_file

MAIN = """
from sealnode import start, stopping
from sealnode.boards import esp
class System:
    platform = "esp8266" if ESP8266 else "esp32"
    def exit(_): show("exit")
stopping.sys, start.find_board, esp.chip_name = System, esp.EspBoard, lambda: System.platform
Time.sleep = lambda seconds: None
station.on = True  # as it is from boot on an ESP8266, and after a soft reset on both
with open("node.json", "w") as file:
    file.write(%r)
start.print = show
show(fault(start.main), station.on, access_point.on, World.timers)
"""


@pytest.fixture
def given(home):
    home.add_node("attic", {})
    return node_file(home, "attic", home.key_file("attic").keys[0]) | {"wifi_ssid": "home"}


@pytest.mark.parametrize(("whole", "file"), [(True, "counters-1.json"), (False, "node.json")])
def test_a_chip_stops_at_its_prompt_with_the_radio_off(chip, given, whole, file):
    line, *state = chip(MAIN % (json.dumps(given) if whole else ""))
    assert line.startswith(f"stopped: {file} is missing or damaged")
    assert state == [None, False, False, []]


def test_a_battery_node_sleeps_for_ten_minutes(chip, given):
    line, slept_ms, *_ = chip(MAIN % json.dumps(given | {"deep_sleep": True}))
    assert line.startswith("stopped: counters-1.json")
    assert slept_ms == 600_000


@pytest.mark.parametrize("chip", ["esp8266"], indirect=True)
def test_a_board_that_cannot_be_set_up_stops_too(chip, given):
    line, *state = chip(MAIN % json.dumps(given | {"cpu_mhz": 240}))
    assert line == "stopped: ValueError: the esp8266 has no 240 MHz clock: change cpu_mhz"
    assert state == [None, False, False, []]
