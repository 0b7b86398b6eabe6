"""Real nodes, through a real broker and the gateway, into the store."""

import asyncio
import csv
import itertools
import subprocess
import sys

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.home.settings import Agreement, Cipher, Curve, Transport
from sealmote.nodes import launch
from support import ROOT
from support.commands import Background, eventually, exported, refusal, report

KEYS = ("transport", "agreement", "curve", "cipher")
DELAYS = ("encrypt_us", "transport_us", "transport_bound_us", "decrypt_us", "round_trip_us")


async def run_node(home, name, runtime):
    async with launch.running(home, name, runtime, launch.Limits(0, count=3), print) as (_, node):
        return await node


@pytest.mark.parametrize("transport", Transport)
@pytest.mark.parametrize(
    ("runtime", "mark", "backend"),
    [
        (Runtime.CPYTHON, "host", "openssl"),
        (Runtime.MICROPYTHON, "host", "sealcrypto"),
        (Runtime.ESP8266, "emulated", "sealcrypto"),
        pytest.param(Runtime.ESP32, "emulated", "sealcrypto", marks=pytest.mark.slow),
    ],
)
def test_every_combination_delivers_with_its_delays(home, serve, transport, runtime, mark, backend):
    combinations = list(itertools.product([transport], Agreement, Curve, Cipher))
    for words in combinations:
        name = "-".join(word[-8:] for word in words)
        home.add_node(name, dict(zip(KEYS, map(str, words), strict=True)))
        assert asyncio.run(run_node(home, name, runtime))["taken"] == 3

    rows = exported(home)
    assert [(*(row[key] for key in KEYS), int(row["seq"])) for row in rows] == [
        (*words, seq) for words in combinations for seq in range(3)
    ]
    for row in rows:
        assert (row["runtime"], row["backend"], row["sensor"]) == (mark, backend, "simulated")
        assert 17 <= float(row["temperature_c"]) <= 26
        assert int(row["frame_bytes"]) <= 64
        # On a stalled machine a node resends, and the timings that come back are the second try's.
        if row["hold_us"]:
            assert all(int(row[key]) >= 0 for key in DELAYS)
        shook_hands = row["agreement"] == "ephemeral" or row["seq"] == "0"
        assert bool(row["node_key_us"]) == bool(row["observer_key_us"]) == shook_hands
    assert len({row["node"] for row in rows if row["hold_us"]}) == len(combinations)


def test_the_emulated_board_keeps_its_heap():
    """`make heap` does the same over thousands of readings."""
    benchmark = [sys.executable, ROOT / "benchmarks" / "heap.py", "--readings", "16"]
    result = subprocess.run(benchmark, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(result.stdout.splitlines()) == 1 + 48


@pytest.mark.slow
def test_the_emulated_esp32_has_the_memory_that_flash_expects():
    benchmark = [sys.executable, ROOT / "benchmarks" / "system_memory.py"]
    result = subprocess.run(benchmark, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert len(result.stdout.splitlines()) == 1 + 48 + 5


def test_a_real_week_comes_out_of_the_emulated_board_whole(home, serve, reference):
    week = reference / "data/bme280/indoor_7days.csv"
    home.add_node("attic", {})
    report(home, "node", "run", "attic", "--runtime", "esp8266", "--interval", 0, "--replay", week)
    recorded = list(csv.DictReader(week.read_text().splitlines()))
    rows = exported(home)
    assert [int(row["seq"]) for row in rows] == list(range(len(recorded)))
    assert {row["sensor"] for row in rows} == {"replay"}
    # The datasheet's resolutions
    for key, step in [("temperature_c", 0.01), ("humidity_pct", 0.008), ("pressure_hpa", 0.0018)]:
        pairs = zip(rows, recorded, strict=True)
        assert max(abs(float(ours[key]) - float(theirs[key])) for ours, theirs in pairs) <= step


def test_a_node_keeps_its_key_and_counters_until_it_moves_to_another_runtime(home, serve):
    home.add_node("attic", {})
    for runtime in ("cpython", "micropython", "esp8266", "esp8266", "cpython"):
        report(home, "node", "run", "attic", "--runtime", runtime, "--count", 1)
    boots = [(int(row["generation"]), int(row["boot"])) for row in exported(home)]
    assert boots == [(1, 1), (1, 2), (2, 1), (2, 2), (3, 1)]


def test_a_node_runs_only_once_at_a_time(home, serve):
    home.add_node("attic", {})
    with Background(home, "node", "run", "attic"):
        eventually(lambda: exported(home))
        assert "running already" in refusal(home, "node", "run", "attic")
