"""Apps on every runtime, through a real broker, as a maker runs them."""

import json
import shutil
import subprocess

import pyarrow.parquet
import pytest

from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from support import ROOT
from support.commands import (
    Background,
    Serve,
    eventually,
    exported,
    fixed_ports,
    output,
    refusal,
    report,
    run,
)

RUNTIMES = ["cpython", "micropython", "esp8266", "esp32"]
CONTROLS = """
    state = {"presses": 0}
    def press(): state["presses"] += 1
    def setup(node):
        node.switch("fan", lambda on: print("fan is", on), initial=False)
        node.number("speed", lambda to: print("speed is", to), low=-10, high=10, step=0.5)
        node.button("chime", press)
        node.button("broken", lambda: 1 / 0)
        node.sensor("presses", lambda: state["presses"])
"""


def rows(home):
    return [json.loads(line) for line in output(home, "export", "--json").splitlines()]


def run_node(home, runtime="cpython", count=1):
    words = "--runtime", runtime, "--count", count, "--interval", 0.05
    result = run(home, "node", "run", "porch", *words)
    assert result.returncode == 0, result.stderr
    return result.stderr


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_numbers_arrive_as_they_were_read(home, serve, enrol, runtime):
    enrol("""
        def setup(node):
            node.sensor("cold", lambda: -40.25, unit="°C", decimals=2)
            node.sensor("volts", lambda: 3.3)
            node.sensor("tiny", lambda: -0.000123)
            node.sensor("count", lambda: 4_000_000_001)
            node.sensor("far", lambda: 2.0**70)
            node.sensor("whole", lambda: 1234567.0)
            node.sensor("rounded", lambda: 2.71828, decimals=1)
            node.binary_sensor("door", lambda: 1)
            print("{not a summary")
    """)
    run_node(home, runtime, 3)
    wanted = {"cold": -40.25, "cold_unit": "°C", "volts": 3.3, "tiny": -0.000123, "door": 1}
    wanted |= {"count": 4_000_000_001, "far": 1.18059162072e21, "whole": 1234567, "rounded": 2.7}
    assert [{key: row[key] for key in wanted} for row in rows(home)] == [wanted] * 3
    assert all(row["temperature_c"] for row in rows(home))


@pytest.mark.parametrize(
    ("runtime", "choices"),
    [
        ("cpython", {"agreement": "ephemeral"}),
        ("micropython", {"transport": "http", "interval_s": 0.3}),
        ("esp32", {}),
        ("esp8266", {"deep_sleep": True, "interval_s": 0.3}),
    ],
)
def test_orders_are_carried_out_and_reported(home, serve, stack, enrol, listed, runtime, choices):
    enrol(CONTROLS, **{"interval_s": 3600, "bme280": False} | choices)
    node = stack.enter_context(Background(home, "node", "run", "porch", "--runtime", runtime))
    eventually(lambda: listed()["values"] == {"fan": 0, "speed": None, "presses": 0})
    for order in ("fan", "on"), ("speed", "-2.5"), ("chime", "press"):
        assert report(home, "node", "set", "porch", *order, "--wait")["state"] == "done"
    eventually(lambda: listed()["values"] == {"fan": 1, "speed": -2.5, "presses": 1})
    assert "function failed" in refusal(home, "node", "set", "porch", "broken", "press", "--wait")
    assert "porch: fan on, speed -2.5, presses 1" in output(home, "node", "list")
    log = node.stop()
    assert "fan is True" in log
    assert "speed is -2.5" in log
    assert listed()["sensor"] == "none"


@pytest.mark.parametrize(
    "runtime", ["cpython", pytest.param("micropython", marks=pytest.mark.slow), "esp8266"]
)
def test_each_fault_has_its_line_and_the_rest_go_on(home, serve, enrol, listed, runtime):
    enrol("""
        def stuck():
            while True: __import__("time").sleep(0.01)
        def setup(node):
            node.sensor("Bad name", lambda: 1)
            node.sensor("good", lambda: 1)
            node.sensor("good", lambda: 2)
            node.sensor("raises", lambda: {}["key"])
            node.sensor("stuck", stuck)
            node.sensor("nothing", lambda: None)
            node.sensor("text", lambda: "hot")
            node.sensor("last", lambda: 3)
    """)
    log = run_node(home, runtime, 2)
    for fault in (
        "porch.py, line 4: 'Bad name': a name is 1 to 24",
        "porch.py, line 6: 'good': that name is declared already",
        "porch.py, line 7: raises: KeyError",
        "porch.py, line 2: stuck: it blocked",
        "porch.py, line 9: nothing: ValueError: its function returned None",
        "porch.py, line 10: text: ValueError: 'hot' is not a number",
    ):
        assert fault in log
    assert [(row["good"], row["raises"], row["last"]) for row in rows(home)] == [(1, None, 3)] * 2
    faults = listed()["app_faults"]
    assert "porch.py, line 2: stuck: it blocked and was interrupted" in faults
    assert faults[0] in serve.stop()


def test_a_setup_that_raises_leaves_the_bme280_and_a_mended_one_clears(home, serve, enrol, listed):
    enrol("def setup(node):\n    import no_such_driver\n")
    run_node(home, "esp8266")
    assert "porch: porch.py, line 2: setup: ImportError" in output(home, "node", "list")
    assert rows(home)[0]["temperature_c"]
    enrol("def setup(node): pass")
    run_node(home, "esp8266")
    assert listed()["app_faults"] == []


def test_a_value_that_changes_is_never_relabelled(home, serve, enrol, listed, tmp_path):
    for declarations in (
        'node.sensor("battery", lambda: 3.7, unit="V"); node.sensor("old", lambda: 1)',
        'node.sensor("new", lambda: 2, unit="=1+1"); node.sensor("battery", lambda: 3700, "mV")',
    ):
        enrol(f"def setup(node): {declarations}")
        run_node(home)
    keys = "battery", "battery_unit", "old", "new", "new_unit"
    assert [[row[key] for key in keys] for row in exported(home)] == [
        ["3.7", "V", "1", "", ""],
        ["3700", "mV", "", "2", "'=1+1"],
    ]
    assert listed()["values"] == {"new": 2, "battery": 3700}
    output(home, "export", "-o", tmp_path / "all.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "all.parquet")["battery"].to_pylist() == [
        3.7,
        3700,
    ]
    home.settings_file.write_text(home.settings_file.read_text().replace('app = "porch.py"', ""))
    run_node(home)
    assert listed()["declared"] == []


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def setup(node:\n", "porch.py, line 1: '(' was never closed"),
        ("print(1)", "has no setup(node)"),
    ],
)
def test_a_file_that_cannot_run_is_refused_first(home, enrol, source, words):
    enrol(source)
    assert words in refusal(home, "node", "run", "porch")


def test_bad_orders_are_refused(home, serve, enrol):
    enrol(CONTROLS)
    assert "no app yet" in refusal(home, "node", "set", "porch", "fan", "on")
    run_node(home)
    for order, words in (
        ("presses 1", "it has fan, speed, chime, broken"),
        ("fan 7", "give on or off"),
        ("chime on", "give press"),
        *((f"speed {to}", "-10 to 10, in steps of 0.5") for to in ("11", "0.3", "nan", "inf")),
    ):
        assert words in refusal(home, "node", "set", "porch", *order.split())
    assert "expires in 30 s" in output(home, "node", "set", "porch", "fan", "ON")
    assert "fan on is waiting" in output(home, "node", "list")


def test_export_and_backup_carry_a_folder_with_its_driver(tmp_path, stack):
    home = Home.create(tmp_path / "fixed", fixed_ports())
    (app := home.folder / "apps/porch").mkdir(parents=True)
    (app / "driver.py").write_text("def read():\n    return 7\n", encoding="utf-16")
    (app / "__init__.py").write_text(
        "\ufeffimport driver\r\ndef setup(node): node.sensor('level', driver.read)\r\n"
    )
    output(home, "node", "add", "porch", "--app", "apps/porch", "--no-bme280")
    output(home, "backup", tmp_path / "backup")
    assert (tmp_path / "backup/apps/porch/driver.py").exists()
    stack.enter_context(Serve(home))
    output(home, "node", "export", "porch", tmp_path / "pi", "--address", "127.0.0.1")
    shutil.rmtree(app)
    run_node(Home(tmp_path / "pi"))
    assert [(row["level"], row["temperature_c"]) for row in rows(home)] == [(7, None)]


# The emulated boards have no pins. These model no electronics, and have the calls of MicroPython's
# docs: library/machine.Pin.rst, esp32/quickref.rst (ADC) and esp8266/tutorial/onewire.rst.
DRIVERS = {
    "machine": """
class Pin:
    IN, OUT, PULL_UP = 0, 1, 1
    def __init__(self, number, mode=IN, pull=None, value=1): self.level = value
    def value(self, *level):
        if not level: return self.level
        self.level = int(level[0])
class ADC:
    ATTN_11DB = 3
    def __init__(self, pin, *, atten): pass
    def read_uv(self): return 1_850_000
""",
    "onewire": "class OneWire:\n    def __init__(self, pin): pass\n",
    "ds18x20": """
class DS18X20:
    def __init__(self, wire): pass
    def scan(self): return [bytearray(8)]
    def convert_temp(self): pass
    def read_temp(self, rom): return -10.125
""",
}


@pytest.mark.parametrize(
    ("example", "runtime", "values"),
    [
        ("battery", "esp32", {"battery": 3.7}),
        ("ds18b20", "esp8266", {"water": -10.1}),
        ("door", "esp8266", {"door": 1}),
        ("relay", "esp8266", {"fan": 0}),
        *(("with_asyncio", each, {"blinks": 1, "period": 1}) for each in ("esp32", "cpython")),
    ],
)
@pytest.mark.slow
def test_an_example_runs(home, serve, listed, example, runtime, values):
    (app := home.folder / "app").mkdir()
    shutil.copy(ROOT / f"examples/apps/{example}.py", app / "__init__.py")
    for name, source in DRIVERS.items():
        (app / f"{name}.py").write_text(source)
    home.add_node("porch", {"app": "app"})
    run_node(home, runtime)
    assert (listed()["values"], listed()["app_faults"]) == (values, [])


def test_a_node_with_no_app_imports_none_of_this(home, serve):
    home.add_node("attic", {})
    folder, command = launch.prepare(home, "attic", Runtime.ESP8266, launch.Limits(0, count=1))
    script = "from sealnode.start import main; main(); import sys; print(list(sys.modules))"
    modules = subprocess.check_output([*command, "-c", script], cwd=folder, text=True)
    assert "sealnode.sampler" in modules
    assert not any(name in modules for name in ("sealnode.app", "values", "humidity"))
