"""A battery node on a board whose clock moves while it starts, and in a run with a time limit."""

from datetime import datetime
from itertools import pairwise

import pytest

import sealcrypto
from sealmote.support.errors import UserError
from sealnode import start
from support.chip import Chip, enrolled_chip
from support.wired import WiredObserver


@pytest.fixture
def chip(home, stack, monkeypatch):
    observer = stack.enter_context(WiredObserver(home))
    return enrolled_chip(observer, monkeypatch, deep_sleep=True, interval_s=60)


def test_a_wake_that_is_slow_to_begin_takes_its_reading(chip):
    def now_ms():
        chip.now += 1
        return chip.now

    chip.now_ms = now_ms
    for _ in range(3):
        start.run_boot(chip.settings, chip)
    assert [row["seq"] for row in chip.observer.rows()] == [0, 1, 2]


def test_past_its_time_limit_a_node_wakes_until_it_has_delivered(chip):
    chip.reachable = False
    start.run_boot(chip.settings, chip)
    chip.settings["duration_ms"] = 0
    assert start.run_boot(chip.settings, chip) is None
    chip.reachable = True
    summary = start.run_boot(chip.settings, chip)
    assert (summary["taken"], summary["held"]) == (1, 0)
    status = chip.observer.status("attic")
    assert (status.stored, status.sensor) == (1, "simulated")


@pytest.fixture
def frugal(home, stack, monkeypatch):
    observer = stack.enter_context(WiredObserver(home))
    return enrolled_chip(observer, monkeypatch, deep_sleep=True, interval_s=60, send_every=10)


def wake(chip, times):
    """Gives the numbers, from 0, of the wakes that used the radio."""
    used = []
    for number in range(times):
        chip.open = lambda number=number: used.append(number) or Chip.open(chip)
        start.run_boot(chip.settings, chip)
    return sorted(set(used))


def test_one_wake_in_ten_uses_the_radio_and_readings_keep_their_times(frugal):
    assert wake(frugal, 11) == [0, 10]
    rows = frugal.observer.rows()
    assert [row["seq"] for row in rows] == list(range(11))
    times = [datetime.fromisoformat(row["time"]) for row in rows[1:]]
    assert [round((b - a).total_seconds(), 1) for a, b in pairwise(times)] == [60] * 9


def test_three_sendings_may_fail_before_a_reading_is_lost(frugal):
    wake(frugal, 1)
    frugal.reachable = False
    assert wake(frugal, 39) == [9, 19, 29]
    frugal.reachable = True
    assert wake(frugal, 1) == [0]
    assert [row["seq"] for row in frugal.observer.rows()] == list(range(41))


def test_a_pin_wakes_it_to_send_at_once_and_the_short_sleep_is_not_counted(frugal):
    frugal.start_radio = frugal.has_shortcut = frugal.join_in_full = frugal.woke_by_pin = lambda: (
        False
    )
    frugal.plan_wake, frugal.ms_until = lambda ms, with_radio: b"when", lambda alarm: 45_000
    wake(frugal, 3)
    frugal.woke_by_pin = lambda: True
    assert wake(frugal, 1) == [0]
    times = [datetime.fromisoformat(row["time"]) for row in frugal.observer.rows()[1:]]
    assert [round((b - a).total_seconds(), 1) for a, b in pairwise(times)] == [60, 15]


def test_a_fixed_address_that_brings_no_answer_is_given_up_in_time(chip):
    def join_in_full():
        chip.reachable, chip.gave_up_ms = True, chip.now
        return True

    chip.start_radio = chip.has_shortcut = lambda: True
    chip.plan_wake, chip.join_in_full, chip.reachable = lambda *_: b"", join_in_full, False
    start.run_boot(chip.settings, chip)
    assert (chip.gave_up_ms // 500, len(chip.observer.rows())) == (10, 1)


@pytest.mark.parametrize(("earlier_wakes", "first"), [(0, ["open", "key"]), (1, ["key", "open"])])
def test_the_key_pair_is_made_before_the_network_is_up_only_after_an_exchange(
    chip, monkeypatch, earlier_wakes, first
):
    """Before one, nothing but the wait for the network tells a restored board from its past."""
    wake(chip, earlier_wakes)
    order, make = [], sealcrypto.x25519_public
    monkeypatch.setattr(sealcrypto, "x25519_public", lambda key: order.append("key") or make(key))
    chip.open = lambda: order.append("open")
    start.run_boot(chip.settings, chip)
    assert order[:2] == first


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"deep_sleep": False, "send_every": 2}, "add deep_sleep = true"),
        ({"send_every": 20, "backlog": 10}, "raise backlog"),
        ({"fixed_address": "192.168.1.50/24"}, "give an address and its router"),
        ({"fixed_address": "192.168.1.50", "router": "192.168.1.1"}, "192.168.1.50/24"),
    ],
)
def test_settings_that_cannot_work_are_refused(home, choices, message):
    with pytest.raises(UserError, match=message):
        home.add_node("attic", {"deep_sleep": True} | choices)
