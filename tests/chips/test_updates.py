"""What an update needs of a chip itself: its Wi-Fi, its reset and its watchdog."""

import pytest

NODE = """
import os
from sealnode import chores, node, roaming
from sealnode.update import trial
os.mkdir("updates")
class System:
    platform, implementation = "esp8266" if ESP8266 else "esp32", __import__("sys").implementation
trial.sys = System
def start(**more):
    settings = {"name": "attic", "prefix": "p", "transport": "http", "http_port": 1, "backlog": 4}
    settings.update(profile="sealed", agreement="static", generation=1, deep_sleep=False)
    settings.update(http_host="127.0.0.1", timeout_ms=1000, keepalive_s=60, interval_ms=10**6)
    settings.update(temperature_offset=0, bus="simulated", seed=b"seed", wifi_ssid="home")
    settings.update(curve="x25519", cipher="chacha20", key=bytes(32))
    settings.update(more)
    if "ways" in settings:
        roaming.resume(settings)
    board = boot(**settings)
    board.save("counters-1.json", b'{"boot": 0, "reserved": 0}')
    made = node.Node(settings, board)
    made.sampler.finished = True
    return made
def steps(made, until):
    while not until():
        made.step()
"""


@pytest.mark.parametrize("chip", ["esp32"], indirect=True)  # the stand-ins fill an ESP8266's heap
def test_a_wrong_wifi_password_ends_the_trial_with_a_reset(chip):
    ending, at_ms, cause = chip(f"""{NODE}
made = start(wifi_password="wrong", trial=[trial.Trial()], trial_ms=60_000, new_code=False)
show(fault(steps, made, lambda: World.now > 99_000), World.now, open(trial.CAUSE).read())
""")
    assert (ending, at_ms // 1000) == ("reset", 60)
    assert cause == "127.0.0.1:1: not joined to Wi-Fi home: it refused the password"


@pytest.mark.parametrize("chip", ["esp32"], indirect=True)
def test_it_joins_the_next_network_when_the_old_one_is_gone(chip):
    joined_ms, again = chip(f"""{NODE}
given = dict(wifi_ssid="old", wifi_password="former", way_ms=60_000)
made = start(ways=[dict(wifi_ssid="home", wifi_password="right")], **given)
steps(made, station.isconnected)
show(World.now)
chores.attend(made, b"")  # an ACK
start(ways=[dict(wifi_ssid="home", wifi_password="right")], **given)
show(station.isconnected())
""")
    assert 60_000 <= joined_ms < 62_000
    assert again


def test_a_board_changes_network_only_when_it_is_another(chip):
    assert chip("""
board = boot(wifi_ssid="old")
for _ in 1, 2:
    board.join({"wifi_ssid": "home", "wifi_password": "right", "seed": b"seed"})
    run(board, 5000)
    show(station.isconnected(), len(station.attempts))
""") == [True, 2, True, 2]
