"""A battery node on a board whose clock moves while it starts, and in a run with a time limit."""

import pytest

from sealnode import start
from support.chip import enrolled_chip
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
