"""What a chip does for the settings that save its battery."""

import pytest

only_esp32 = pytest.mark.parametrize("chip", ["esp32"], indirect=True)


def test_the_radio_stays_off_until_it_is_asked_for(chip):
    assert chip("""
board = boot(battery={"send_every": 10})
run(board, 1000)
show(station.on, station.attempts)
board.start_radio()
show(station.on, station.isconnected())
""") == [False, [], True, True]


def test_an_esp8266_is_told_before_it_sleeps_that_the_next_wake_has_no_radio(chip):
    assert chip("""
board = boot(battery={"send_every": 10})
for with_radio in True, False:
    board.plan_wake(4_000_000, with_radio)
    show(fault(board.deep_sleep, 4_000_000))
""") == [4_000_000, [4_000_000, 4] if chip.name == "esp8266" else 4_000_000]


def test_a_fixed_address_is_given_up_once(chip):
    assert chip("""
board = boot(battery={"address": ["10.0.0.5", "255.0.0.0", "10.0.0.1", "10.0.0.1"]})
board.start_radio()
show(station.addresses[0], board.join_in_full(), station.addresses, board.join_in_full())
run(board, 1000)
show(station.isconnected())
""") == ["10.0.0.5", True, None, False, True]


@only_esp32
def test_the_strongest_access_point_is_remembered_until_it_does_not_answer(chip):
    assert chip("""
def wake():
    board = boot(battery={"remember_access_point": True})
    board.start_radio()
    show(station.bssid and station.bssid.decode())
    return board
show(fault(wake().deep_sleep, 60_000))
board = wake()
show(board.join_in_full(), fault(board.deep_sleep, 60_000))
station.router = lambda began: ((0, NO_AP_FOUND if station.bssid else GOT_IP),)
board = wake()
show(board.join_in_full())
run(board, 1000)
show(station.isconnected(), station.bssid)
""") == [None, 58_000, "nearap", False, 60_000, "nearap", True, True, None]


@only_esp32
def test_a_pin_wakes_it_at_the_other_level(chip):
    assert chip("""
import sys
class Esp32:  # esp32_wake_on_ext0, in ports/esp32/modesp32.c
    def wake_on_ext0(pin, level):
        if pin.number == 5:
            raise ValueError("invalid pin")
        show(pin.number, level)
sys.modules["esp32"] = Esp32
Machine.Pin.value = lambda pin: 1
Time.time_ns = lambda: (World.now + (1 << 32) - 30_000) * 1_000_000
board = boot(battery={"wake_pin": 4})
alarm = board.plan_wake(60_000, False)
for ms in 15_000, 46_000:
    board.service()
    advance(ms)
    show(board.ms_until(alarm))
try:
    boot(battery={"wake_pin": 5})
except Exception as error:
    show(str(error))
""") == [4, False, 45_000, 0, "the esp32 cannot wake on GPIO 5: change wake_pin"]
