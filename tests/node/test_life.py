"""Deep sleep, power cuts, crashes and wrapping counters, with the real node on a scripted board."""

import json
import random
import subprocess

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealnode import counters, start
from support.chip import PowerCut, enrolled_chip
from support.commands import exported, report
from support.wired import WiredObserver, watch_nonces


@pytest.fixture
def chip(home, stack, monkeypatch):
    observer = stack.enter_context(WiredObserver(home))
    return enrolled_chip(observer, monkeypatch, deep_sleep=True, interval_s=60)


def test_a_thousand_wakes_with_power_cuts_repeat_nothing(chip, monkeypatch):
    nonces, rng, cuts = watch_nonces(monkeypatch), random.Random(1), 0
    while len(chip.wakes) < 1000:
        chip.fuse = rng.randrange(25) if rng.random() < 0.2 else None
        chip.reachable = rng.random() < 0.9
        try:
            start.run_boot(chip.settings, chip)
        except PowerCut:
            cuts += 1
            chip.now, chip.reply = 0, None
            if rng.random() < 0.5:  # otherwise it was a brown-out, and the memory survived
                chip._rtc_memory = rng.randbytes(rng.randrange(492))
    assert cuts > 100
    assert chip.sessions == sorted(set(chip.sessions))
    assert len(nonces) > 3000
    assert chip.saves <= cuts + 1
    status = chip.observer.status("attic")
    assert status.rejected == {}
    assert status.stored > 950


def test_flash_is_written_once_in_4096_wakes_across_the_small_integer_limit(chip):
    first = 2**30 - 4096 - 5
    chip.files[counters.file_name(1)] = counters.encode(0, first)
    chip.observer.answer = lambda name, frame: None  # each wake still uses a session number
    chip.settings["awake_limit_ms"] = 1
    for _ in range(4106):
        start.run_boot(chip.settings, chip)
    assert chip.sessions == list(range(first, first + 4106))
    assert chip.saves == 2  # so 1,284 in ten years at one wake a minute; flash is good for 100,000


def test_an_outage_keeps_the_time_awake_short_and_the_newest_40_readings(chip):
    start.run_boot(chip.settings, chip)
    chip.reachable = False
    for _ in range(50):
        start.run_boot(chip.settings, chip)
    assert all(awake <= 15_250 and awake + asleep == 60_000 for awake, asleep in chip.wakes)
    chip.reachable = True
    start.run_boot(chip.settings, chip)
    assert [row["seq"] for row in chip.observer.rows()] == [0, *range(12, 52)]
    ages = chip.observer.store._db.execute(
        "SELECT (received_at - taken_at) / 60000000 FROM readings JOIN messages ON id = message_id"
    )
    assert [minutes for (minutes,) in ages] == [0, *range(39, -1, -1)]
    assert chip.observer.status("attic").lost == 11


def test_a_sleepers_timings_come_with_its_next_wake(chip):
    for _ in range(3):
        start.run_boot(chip.settings, chip)
    assert [row["round_trip_us"] is not None for row in chip.observer.rows()] == [True, True, False]


def test_a_crash_restarts_the_node_and_is_reported(chip):
    chip.settings["deep_sleep"] = False
    faults = [PowerCut, MemoryError("out of heap")]

    def service():
        if chip.now > 70_000 * (3 - len(faults)):
            raise faults.pop()

    chip.service = service
    with pytest.raises(PowerCut):
        start.supervise(chip.settings, chip)
    assert chip.observer.status("attic").started == "crash: MemoryError: out of heap"
    assert {row["boot"] for row in chip.observer.rows()} == {1, 2}


def test_a_missing_sensor_is_reported_and_an_offset_is_added(chip, caplog):
    def no_sensor():
        raise OSError("nothing answers")

    chip.bus, bus = no_sensor, chip.bus
    start.run_boot(chip.settings, chip)
    assert chip.observer.status("attic").sensor == "missing"
    assert "finds no sensor" in caplog.text
    chip.bus = bus
    for offset in (0, -150):
        chip.model, chip.settings["temperature_offset"] = None, offset
        start.run_boot(chip.settings, chip)
    plain, corrected = (row["temperature_c"] for row in chip.observer.rows())
    assert corrected == pytest.approx(plain - 1.5)
    assert chip.observer.status("attic").sensor == "simulated"


def test_the_emulated_board_sleeps_and_wakes(home, serve):
    home.add_node("attic", {"deep_sleep": True, "interval_s": 0.2})
    assert report(home, "node", "run", "attic", "--runtime", "esp8266", "--count", 4)["taken"] == 4
    rows = [(row["boot"], row["seq"], bool(row["node_key_us"])) for row in exported(home)]
    assert rows == [("1", str(seq), True) for seq in range(4)]


WRAPPING = """
import json
from sealnode import counters, settings, start
from sealnode.node import Node
given = settings.load()
board = start.find_board(given)
board.save(counters.file_name(1), counters.encode(2**30 - 1, 2**31 - 3))
board._now_ms = 2**30 - 700
node = Node(given, board)
node.sampler.backlog.restore(2**30 - 4, 0, b"", 0)
node.run()
print(json.dumps(node.summary()))
"""


def test_every_counter_and_tick_crosses_its_limit_on_the_emulated_board(home, serve):
    """Both ticks wrap. Uptime, boot, session and sequence numbers outgrow a small integer."""
    home.add_node("attic", {"agreement": "ephemeral"})
    folder, command = launch.prepare(home, "attic", Runtime.ESP8266, launch.Limits(0.1, count=20))
    command += ["--ticks-wrap-in", "900", "-c", WRAPPING]
    assert json.loads(subprocess.check_output(command, cwd=folder))["held"] == 0
    rows = exported(home)
    assert [int(row["seq"]) for row in rows] == list(range(2**30 - 4, 2**30 + 16))
    assert {int(row["boot"]) for row in rows} == {2**30}
    delays = [
        int(row[key]) for row in rows for key in ("round_trip_us", "transport_us") if row[key]
    ]
    assert delays
    assert all(0 <= delay < 2**29 for delay in delays)  # a missed wrap would be near 2^30
    assert [row["time"] for row in rows] == sorted(row["time"] for row in rows)
