"""Updates that go wrong, on the boards' own machine code."""

import subprocess
import time

import pytest

from sealmote.home import node_code
from sealmote.home.runtimes import Runtime
from sealmote.nodes import updating
from sealmote.nodes.node_process import START
from sealnode.protocol import frames
from sealnode.update.trial import RESTART_STATUS
from support.commands import reserved_port
from support.releases import offer_release
from support.workbench import Workbench, edit

ESP8266, ESP32, CPYTHON = Runtime.ESP8266, Runtime.ESP32, Runtime.CPYTHON
OWN_MAIN = "import sealnode; sealnode.connect().run()"


def app(version, more="pass"):
    return {"__init__.py": f"def setup(node):\n node.sensor('v', lambda: {version})\n {more}\n"}


@pytest.fixture
def bench_of(tmp_path, stack):
    def make(runtime, files=None, **choices):
        bench = stack.enter_context(Workbench(tmp_path, runtime, files, **choices))
        assert bench.settle().state == "current"
        return bench

    return make


def cause_of_going_back(bench, **how):
    """Having checked that the node reports as before."""
    before = bench.rows()[-1]
    bench.queue(new_key=True)
    found, after = bench.settle(**how), bench.rows()[-1]
    assert found.state == "gone back"
    same = "generation", "cipher", "firmware", "v"
    assert [after.get(key) for key in same] == [before.get(key) for key in same]
    assert len(bench.home.key_file("porch").keys) == 1
    assert not bench.home.updates.names()
    return found.cause


def on_board(bench, code):
    return subprocess.check_output([*bench.command, "-c", code], cwd=bench.folder, text=True)


def test_each_fault_of_an_app_is_named(bench_of):
    bench = bench_of(ESP8266, app(1))
    foreign = node_code.native_package("rv32imc")["lib/sealcrypto/_hashes.mpy"]
    for files, cause in [
        (app(2, "match 1:\n  case 1: pass"), "app/__init__.py, line 3: setup: SyntaxError"),
        (app(2, "node.sensor('big', lambda: len(bytes(99_000)))"), "line 3: big: MemoryError"),
        (app(2, "import sys; sys.exit()"), "its program has ended"),
        (app(2, "import fast") | {"fast.mpy": foreign}, "incompatible .mpy arch"),
    ]:
        bench.write_app(files)
        assert cause in cause_of_going_back(bench)
    assert on_board(bench, "import os; print(os.listdir('updates'))") == "[]\n"


def test_a_full_filesystem_refuses_it_and_keeps_no_part(bench_of):
    bench = bench_of(ESP8266, app(1))
    fill = "import os; s = os.statvfs('/'); f = open('x', 'wb')\n"
    on_board(bench, fill + "for _ in range(s[3] - 7): f.write(bytes(4088))\nf.close()")
    bench.write_app(app(2) | {"table.bin": bytes(24_000)})
    assert cause_of_going_back(bench) == "the node's filesystem is full"
    assert on_board(bench, "import os; print(os.listdir('updates'))") == "[]\n"


@pytest.mark.parametrize("choices", [{}, {"deep_sleep": True}])
def test_a_wrong_address_costs_no_reading(bench_of, choices):
    bench = bench_of(ESP8266, app(1), trial_s=1.5, **choices)
    edit(bench.home, "serve", http_port=(port := reserved_port()))
    assert cause_of_going_back(bench).startswith(f"127.0.0.1:{port}: ")
    last_boot = [row for row in bench.rows() if row["boot"] == bench.rows()[-1]["boot"]]
    assert last_boot[0]["readings"] > (1 if choices else 5), "those of the trial came first"
    assert all(row["v"] == 1 for row in last_boot)


@pytest.mark.slow
@pytest.mark.parametrize("start", [START, OWN_MAIN])
def test_official_firmware_takes_new_code_and_goes_back_from_bad(bench_of, monkeypatch, start):
    bench = bench_of(ESP32, app(1))
    offer_release(monkeypatch, "next")
    bench.queue()
    assert bench.standing().changes == ["Sealmote's code", "the native module"]
    assert bench.settle(start=start).state == "current"
    assert bench.rows()[-1]["firmware"] == "next"
    if start == START:
        offer_release(monkeypatch, "next", "rv32imc")
        assert "arch" in cause_of_going_back(bench)
    else:  # what goes back is the cable's copy, whatever has become of the update's
        offer_release(monkeypatch, "broken", **{"start": "def (", "update/trial": "1 / 0"})
        assert "SyntaxError" in cause_of_going_back(bench, start=start)


@pytest.mark.parametrize(
    ("policy", "patch", "files", "cause"),
    [
        ("none", {}, {}, "the node was flashed to refuse every update"),
        ("settings", {}, {"sealapp/__init__.py": b""}, "the node was flashed to refuse code"),
        ("settings", {"updates": "all"}, {}, "only a cable changes updates"),
        ("settings", {"folders": {"sealapp": "."}}, {}, "only a cable changes folders"),
        ("all", {"lab": True}, {}, "only a cable changes lab"),
    ],
)
def test_the_node_itself_refuses_what_it_was_flashed_to(bench_of, policy, patch, files, cause):
    bench = bench_of(CPYTHON, updates=policy)
    bench.home.updates.add("porch", b"12345678", bytes(14), 1, updating.pack(patch, [], files))
    assert bench.live(lambda: not bench.home.updates.names()) is None
    assert bench.observer.store.installs.of("porch").cause == cause


def test_a_transfer_resumes_where_the_power_went(bench_of):
    bench = bench_of(ESP8266, app(1))
    bench.write_app(app(2) | {"table.bin": bytes(40_000)})
    bench.queue()
    stored = len(bench.rows())
    bench.live(lambda: bench.standing().sent_bytes > 13_000)
    assert bench.settle().state == "current"
    first, second = (int(line.split()[-1]) for line in bench.lines if "fetching" in line)
    assert (first, second > 12_000) == (0, True)
    assert sum(row["v"] == 1 for row in bench.rows()[stored:]) > 2, "readings went on"
    assert bench.rows()[-1]["v"] == 2


def test_no_code_of_updates_stays_in_memory(bench_of):
    held = "node.sensor('held', lambda: sum('update' in m for m in __import__('sys').modules))"
    bench = bench_of(ESP8266, app(1, held))
    assert {row["held"] for row in bench.rows()} == {0}
    bench.write_app(app(2, held))
    bench.queue()
    bench.settle()
    assert any(row["held"] for row in bench.rows())
    assert bench.rows()[-1]["held"] == 0
    bench.frames.clear()
    count = len(bench.rows())
    bench.settle()
    rows = bench.rows()[count:]
    assert {row["held"] for row in rows} == {0}
    data = [frame for frame, _ in bench.frames if frame[0] == frames.DATA]
    assert len(data) == len({row["message"] for row in rows}) + 1, "one describes the node"


def test_a_sleeper_fetches_over_several_wakes(bench_of):
    bench = bench_of(CPYTHON, app(1), deep_sleep=True, awake_limit_s=2)
    bench.write_app(app(2) | {"table.bin": bytes(6000)})
    bench.queue()
    bench.alter = lambda _, reply: time.sleep(0.1) or reply
    assert bench.live(lambda: False) == RESTART_STATUS
    bench.alter = lambda _, reply: reply
    assert bench.settle().state == "current"
    starts = [int(line.split()[-1]) for line in bench.lines if "fetching" in line]
    assert len(starts) > 1
    assert starts == sorted(set(starts))
    assert bench.observer.status("porch").lost == 0


def test_a_later_update_takes_the_place_of_one_that_the_node_may_have(bench_of):
    bench = bench_of(CPYTHON, app(1))
    bench.write_app(app(2))
    edit(bench.home, "nodes", "porch", cipher="aes128")
    bench.queue(new_key=True)
    assert bench.live(lambda: False) == RESTART_STATUS
    bench.write_app(app(1))
    edit(bench.home, "nodes", "porch", cipher=None, curve="p521")
    bench.queue()
    assert bench.settle().state == "current"
    last = bench.rows()[-1]
    assert [last[key] for key in ("v", "cipher", "curve", "generation")] == [
        1,
        "chacha20",
        "p521",
        2,
    ]


def test_a_home_with_no_record_sends_all(bench_of):
    bench = bench_of(CPYTHON, app(1), bme280=False)
    bench.home.updates.forget("porch")
    assert bench.standing().state == "current"
    edit(bench.home, "nodes", "porch", app=None, bme280=None)
    assert "no record" in bench.standing().words()
    bench.queue()
    assert bench.settle().state == "current"
    assert (bench.rows()[-1]["v"], bench.rows()[-1]["sensor"]) == (None, "simulated")
