"""Joining and rejoining, against the sequences that have stranded other people's nodes."""

from itertools import pairwise

import pytest


def test_a_router_that_returns_and_calls_the_password_wrong_is_joined_again(chip):
    joined, refused, rejoined, attempts = chip("""
board = boot()
run(board, 10_000)
show(station.isconnected())
station.down = 10_000, 100_000
station.router = lambda began: ((500, WRONG_PASSWORD if began < 150_000 else GOT_IP),)
run(board, 130_000)
show(fault(board.dial, "127.0.0.1", 1))
run(board, 40_000, station.isconnected)
show(station.isconnected(), station.attempts)
""")
    assert joined
    assert refused == "not joined to Wi-Fi home: it refused the password"
    assert rejoined
    assert attempts[1] >= 12_000
    assert min(later - earlier for earlier, later in pairwise(attempts[1:])) >= 22_000


@pytest.mark.parametrize("passing", ["IDLE", "WRONG_PASSWORD", "NO_AP_FOUND"])
def test_a_join_is_not_cut_short_by_a_status_on_its_way(chip, passing):
    assert chip(f"""
station.router = lambda began: ((1000, {passing}), (9000, GOT_IP))
board = boot()
run(board, 10_000)
show(station.isconnected(), len(station.attempts))
""") == [True, 1]


def test_a_busy_driver_is_tried_again(chip):
    assert chip("""
def busy(*_): raise RuntimeError("Wifi Unknown Error 0x3007")
station.connect = busy
board = boot()
run(board, 30_000)
del station.connect
run(board, 30_000)
show(station.isconnected())
""") == [True]


def test_the_radio_is_on_at_once_and_the_access_point_is_off(chip):
    assert chip("boot(wifi_ssid=None); show(station.on, access_point.on)") == [True, False]


def test_later_boots_and_outages_write_no_flash(chip):
    assert chip("""
run(boot(), 1000)
World.flash_writes = 0
for outage_ms in (0, 0, 100_000):
    station.down = World.now, World.now + outage_ms
    board = boot()
    run(board, outage_ms + 30_000, station.isconnected)
    show(station.isconnected())
show(World.flash_writes)
""") == [True, True, True, 0]


def test_a_changed_password_is_in_use_before_a_sleeping_node_gives_up(chip):
    assert chip("""
run(boot(wifi_password="old"), 1000)
run(boot(), 1000)
show(station.isconnected())
""") == [True]


@pytest.mark.parametrize("chip", ["esp8266"], indirect=True)
def test_the_sdk_is_given_the_password_once_after_each_flashing(chip):
    assert chip("""
run(boot(), 1000)
for seed in b"seed", b"flashed again", b"flashed again":
    station.credentials, World.flash_writes = ("home", "another program's"), 0
    run(boot(seed=seed), 1000)
    show(World.flash_writes)
station.credentials = "", ""
run(boot(seed=seed), 1000)
show(station.isconnected(), b"right" in open("wifi.id", "rb").read())
""") == [0, 1, 0, True, False]


@pytest.mark.parametrize("before", ["wifi_ssid='absent'", "wifi_password='old'"])
def test_an_attempt_that_outlives_a_soft_reset_gives_way_to_new_settings(chip, before):
    assert chip(f"""
run(boot({before}), 1000)
run(boot(soft=True), 1000)
show(station.isconnected())
""") == [True]


def test_power_saving_can_be_changed_during_an_attempt(chip):
    assert chip("""
board = boot(wifi_password="old")
board.configure({"cpu_mhz": None, "wifi_power_saving": False})
show(World.power_mode)
""") == ["awake"]


def test_a_driver_that_is_busy_for_a_moment_costs_a_sleeping_node_no_wake(chip):
    assert chip("""
def busy(*_): raise OSError("Wifi Internal State Error")
station.connect = busy
board = boot()
del station.connect
run(board, 5000)
show(station.isconnected())
""") == [True]


@pytest.mark.parametrize("chip", ["esp32"], indirect=True)
def test_starved_wifi_is_not_called_an_absent_network(chip):
    roomy, *starved = chip("""
from standins_esp32 import Esp32
from sealnode import Stop
def why(board):
    run(board, 1000)
    show(fault(board.dial, "127.0.0.1", 1))
station.down = 0, 1_000_000
board = boot()
why(board)
roomy, Esp32.internal = Esp32.internal, ((110_592, 7900, 4000, 0),)
why(board)
Esp32.internal = roomy
for error in OSError("WiFi Out of Memory"), RuntimeError("Wifi Unknown Error 0x0101"):
    def fail(*_): raise error
    station.connect = fail
    why(boot())
    station.active = fail
    try:
        boot()
    except Stop as stop:
        show(str(stop))
    del station.active
""")
    assert "2.4 GHz" in roomy
    assert len(starved) == 5
    assert all("Wi-Fi is starved of memory" in each and "--build" in each for each in starved)


def test_each_reason_not_to_be_joined_is_named(chip):
    unset, no_signal, absent, signal = chip("""
board = boot(wifi_ssid=None)
show(fault(board.dial, "127.0.0.1", 1), board.signal_dbm())
station.down = 0, 5000
board = boot()
run(board, 1000)
show(fault(board.dial, "127.0.0.1", 1))
run(board, 30_000)
show(board.signal_dbm())
""")
    assert "wifi_ssid" in unset
    assert "2.4 GHz" in absent
    assert (no_signal, signal) == (None, -61)
