"""The chip model and its sources, read through the real driver."""

import ast
import csv
import itertools
import random
import subprocess

import pytest

from sealmote.nodes.replay import convert
from sealnode.bme280 import BME280, Calibration
from sealnode.simulation.chip import Chip
from sealnode.simulation.replay import HEADER, Replay
from sealnode.simulation.weather import Weather
from sensor import datasheet
from support import ESP8266, MICROPYTHON

ROOM = (2150, 45000, 1013250)
RANGES = ((-4000, 8500), (0, 100000), (300000, 1100000))
# Half an ADC step, in the driver's units: 0 degC, 0.003 %RH and 0.1 Pa.
TOLERANCES = (0, 3, 1)


def sensor_on(source):
    return BME280(Chip(source), lambda ms: None)


def assert_close(values, truth):
    for value, true, tolerance in zip(values, truth, TOLERANCES, strict=True):
        assert value is None if true is None else abs(value - true) <= tolerance, (values, truth)


@pytest.fixture(params=["made up", pytest.param("recorded", marks=pytest.mark.reference)])
def indoor(request, tmp_path):
    """A week indoors as a replay file, and its rows as parsed here."""
    if request.param == "recorded":
        path = request.getfixturevalue("reference") / "data/bme280/indoor_7days.csv"
    else:
        path, weather = tmp_path / "week.csv", Weather(5)
        lines = [
            f"{t / 100},{h / 1000},{p / 1000}\n" for t, h, p in (weather() for _ in range(1009))
        ]
        path.write_text("temperature_c,humidity_pct,pressure_hpa\n" + "".join(lines))
    scales = {"temperature_c": 100, "humidity_pct": 1000, "pressure_hpa": 1000}
    rows = [
        tuple(round(float(row[name]) * scale) for name, scale in scales.items())
        for row in csv.DictReader(path.read_text().splitlines())
    ]
    assert convert(path, tmp_path / "indoor.bin") == len(rows) == 1009
    return tmp_path / "indoor.bin", rows


def test_the_indoor_series_comes_through_whole(indoor):
    path, rows = indoor
    sensor = sensor_on(Replay(str(path)))
    for row in rows:
        assert_close(sensor.read(), row)
    for _ in range(2):
        with pytest.raises(EOFError):
            sensor.read()


@pytest.mark.parametrize("runtime", [MICROPYTHON, ESP8266], ids=lambda path: path.name)
def test_the_indoor_series_on_micropython(indoor, runtime):
    path, rows = indoor
    script = path.with_name("indoor.py")
    script.write_text(
        "from sealnode.bme280 import BME280\n"
        "from sealnode.simulation.chip import Chip\n"
        "from sealnode.simulation.replay import Replay\n"
        "from sealnode.simulation.weather import Weather\n"
        "weather = Weather(1 << 40)\n"
        "print([weather() for _ in range(300)][-1])\n"
        "sensor = BME280(Chip(Replay('indoor.bin')), lambda ms: None)\n"
        "try:\n"
        "    while True:\n"
        "        print(sensor.read())\n"
        "except EOFError:\n"
        "    pass\n"
    )
    put = ["--put", path] if runtime == ESP8266 else []
    run = subprocess.run(
        [runtime, *put, script], cwd=path.parent, capture_output=True, text=True, timeout=60
    )
    assert run.returncode == 0, run.stdout + run.stderr
    made_up, *replayed = map(ast.literal_eval, run.stdout.splitlines())
    weather = Weather(1 << 40)
    assert made_up == [weather() for _ in range(300)][-1]
    for values, row in zip(replayed, rows, strict=True):
        assert_close(values, row)


def test_jumps_across_the_whole_range():
    generator = random.Random(1)
    points = list(itertools.product(*RANGES))
    points += [tuple(generator.randint(*limits) for limits in RANGES) for _ in range(5000)]
    sensor = sensor_on(iter(points).__next__)
    for point in points:
        assert_close(sensor.read(), point)


def test_the_models_registers_mean_its_weather_by_the_datasheet():
    """The model inverts the driver's calibration, so a fault there would cancel in other tests."""
    generator = random.Random(2)
    points = list(itertools.product(*RANGES))
    points += [tuple(generator.randint(*limits) for limits in RANGES) for _ in range(500)]
    chip = Chip(iter(points).__next__)
    blocks = {0x88: bytearray(26), 0xE1: bytearray(7), 0xF7: bytearray(8)}
    for centi_celsius, milli_percent, deci_pascals in points:
        chip.write(0xF2, 0x01)
        chip.write(0xF4, 0x25)
        for register, block in blocks.items():
            chip.read(register, block)
        assert datasheet.compensate(*blocks.values()) == (
            pytest.approx(centi_celsius / 100, abs=0.01),
            pytest.approx(milli_percent / 1000, abs=0.01),
            pytest.approx(deci_pascals / 10, abs=0.6),
        )


def test_weather_beyond_the_range_saturates():
    assert_close(sensor_on(lambda: (20000, -5, 10**9)).read(), (8500, 0, 1100000))


def test_any_value_may_be_missing():
    points = list(itertools.product(*((None, value) for value in ROOM)))
    sensor = sensor_on(iter(points).__next__)
    for point in points:
        assert_close(sensor.read(), point)


def test_the_search_starts_from_the_last_solution(monkeypatch):
    calls = []
    pressure = Calibration.deci_pascals
    monkeypatch.setattr(Calibration, "deci_pascals", lambda *a: calls.append(a) or pressure(*a))
    sensor = sensor_on(Weather(1))
    for _ in range(200):
        sensor.read()
    assert len(calls) <= 200 * 5  # one of each five is the driver's


def test_a_power_cut_between_readings_costs_nothing():
    chip = Chip(lambda: ROOM)
    sensor = BME280(chip, lambda ms: None)
    sensor.read()
    chip.write(0xE0, 0xB6)
    assert_close(sensor.read(), ROOM)


def test_a_power_cut_during_a_reading_gives_no_values():
    chip = Chip(lambda: ROOM)
    assert BME280(chip, lambda ms: chip.write(0xE0, 0xB6)).read() == (None, None, None)


def test_the_model_measures_only_when_forced_and_only_what_is_on():
    chip = Chip(iter([ROOM]).__next__)  # a second measurement would raise
    registers = bytearray(13)
    chip.write(0xF4, 0x24)
    chip.read(0xF2, registers)
    assert registers.hex() == "0000240000" + "800000" + "800000" + "8000"
    chip.write(0xF4, 0x21)  # temperature alone
    chip.read(0xF2, registers)
    assert registers[2] == 0x20  # asleep again
    assert registers[8:11].hex() != "800000"
    assert (registers[5:8].hex(), registers[11:].hex()) == ("800000", "8000")
    with pytest.raises(OSError, match="normal mode"):
        chip.write(0xF4, 0x27)


@pytest.mark.parametrize("seed", [0, -7, 1 << 70])
def test_weather_is_smooth_and_bounded_and_keeps_moving(seed):
    weather = Weather(seed)
    series = zip(*(weather() for _ in range(40000)), strict=True)
    bounds = ((1700, 2600, 12), (27000, 63000, 480), (998000, 1028000, 400))
    for values, (low, high, step) in zip(series, bounds, strict=True):
        assert low <= min(values) <= max(values) <= high
        assert max(abs(b - a) for a, b in itertools.pairwise(values)) <= step
        assert max(values[-2000:]) - min(values[-2000:]) > 5 * step


def test_each_seed_has_its_own_weather():
    assert len({Weather(seed)() for seed in range(-500, 500)}) == 1000
    assert Weather(3)() == Weather(3)()


def test_a_damaged_replay_file_is_not_taken_for_data(tmp_path):
    path = tmp_path / "replay.bin"
    path.write_bytes(b"temperature_c,humidity_pct,pressure_hpa\n")
    with pytest.raises(OSError, match="not a replay file"):
        Replay(str(path))
    path.write_bytes(HEADER + bytes(15))
    replay = Replay(str(path))
    assert replay() == (0, 0, 0)
    with pytest.raises(OSError, match="cut short"):
        replay()
    with pytest.raises(EOFError):
        replay()
