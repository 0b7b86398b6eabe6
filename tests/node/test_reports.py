"""What a node says of its memory, and of an observer that never answers."""

import json

import pytest

from sealnode.node import Node
from sealnode.protocol import records
from support.chip import enrolled_chip
from support.commands import output, report
from support.wired import WiredObserver


@pytest.fixture
def chip(home, stack, monkeypatch):
    return enrolled_chip(stack.enter_context(WiredObserver(home)), monkeypatch)


def run(node, chip, ms):
    end = chip.now + ms
    while chip.now < end:
        node.step()


@pytest.mark.parametrize("transport", ["mqtt", "http"])
def test_frames_that_vanish_are_reported_once_with_the_likely_cause(chip, capsys, transport):
    node = Node(chip.settings | {"transport": transport}, chip)
    chip.observer.answer = lambda name, frame: None
    run(node, chip, 120_000)
    (line,) = capsys.readouterr().out.splitlines()
    assert "nothing answers" in line
    assert ("access list allows sealmote/attic/up" in line) == (transport == "mqtt")
    del chip.observer.answer
    run(node, chip, 10_000)
    assert capsys.readouterr().out == "link: working again\n"


def test_an_observers_restart_raises_no_alarm(chip, capsys):
    node = Node(chip.settings, chip)
    for _ in range(4):
        run(node, chip, 30_000)
        chip.observer.restart()
    assert chip.observer.status("attic").stored >= 12
    assert capsys.readouterr().out == ""


def test_the_board_is_hurried_only_while_a_reply_is_due(chip):
    receive, seen = chip.receive, set()

    def watched(wait_ms):
        seen.add((bool(chip.reply), chip.timing_reply))
        return receive(wait_ms)

    chip.receive = watched
    run(Node(chip.settings, chip), chip, 30_000)
    assert seen == {(True, True), (False, False)}


def test_the_systems_memory_is_listed_and_splits_no_measurements(chip, home):
    chip.free_heap, chip.free_system = lambda: 20_480, lambda: 90_000
    node = Node(chip.settings, chip)

    def join():
        chip.open, chip.free_system = lambda: False, lambda: 31_000
        return True

    chip.open = join
    run(node, chip, 30_000)
    assert report(home, "node", "list")["nodes"][0]["free_system_bytes"] == 31_000
    assert chip.observer.status("attic").sensor == "simulated"
    chip.observer.restart()
    chip.free_system = lambda: 7900
    run(node, chip, 90_000)
    assert (
        "attic has 20 KB free in Python's heap, and 7 KB in the system's. That may starve Wi-Fi"
    ) in output(home, "node", "list")
    ((about,),) = chip.observer.store._db.execute("SELECT about FROM setups")
    assert "free_system_bytes" not in json.loads(about)


def test_only_an_esp32_lengthens_its_health_and_the_first_fields_stay(chip):
    def health():
        node = Node(chip.settings, chip)
        node._report_health()
        return node._sender.notices[records.HEALTH][2:]

    usual = health()
    chip.free_system = lambda: 31_000
    assert len(usual) == 15
    assert health() == usual + (31_000).to_bytes(4)


def test_the_emulated_esp32_reports_both_kinds_of_memory(home, serve):
    home.add_node("attic", {})
    output(home, "node", "run", "attic", "--runtime", "esp32", "--interval", 0, "--count", 2)
    (node,) = report(home, "node", "list")["nodes"]
    assert 24 * 1024 <= node["free_system_bytes"] < 143_564 - 49_000  # at boot, less Wi-Fi's
    assert node["free_heap_bytes"] > 0
