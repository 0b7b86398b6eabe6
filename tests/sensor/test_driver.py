"""The driver, against Bosch's reference results and at register level."""

import ast
import itertools
import json
import subprocess
import tomllib
from pathlib import Path

import pytest

from sealnode.bme280 import BME280
from sensor import datasheet, recorded_bus
from sensor.recorded_bus import RecordedBus, measure
from support import ESP8266, MICROPYTHON

# The worked example in Bosch's BMP280 datasheet: 25.08 degC and 100653.27 Pa.
MAIN = bytes.fromhex("706b436718fc7d8e43d6d00b270b8c00f9ff8c3cf8c67017004b")
DATA = bytes.fromhex("655ac07eed00")
HUMIDITY = bytes.fromhex("6c01001329031e")  # ours
QUOTED = tomllib.loads(Path(__file__).with_name("known_answers.toml").read_text())["vectors"]
# Each channel's name, its units in one of the reference's, and the tolerance in its units.
CHANNELS = (("temperature_c", 100, 1), ("humidity_pct", 1000, 6), ("pressure_pa", 10, 5))


def bme280(main=MAIN, humidity=HUMIDITY, data=DATA + b"\x70\x00", chip_id=0x60):
    return RecordedBus(chip_id, main, humidity, data)


def open_sensor(bus):
    sensor = BME280(bus, bus.sleep_ms)
    bus.log.clear()
    return sensor


def recording(vector):
    # Where all three are marked, the oversampling is left on: the values alone must show it.
    skipped = vector["skipped"] if len(vector["skipped"]) < 3 else []
    return (
        0x60 if vector["chip"] == "BME280" else 0x58,
        *(bytes.fromhex(vector[key] or "") for key in ("calib_88", "calib_e1", "data_f7")),
        (0 if "humidity_pct" in skipped else 0xFF, 0xE3 if "pressure_pa" in skipped else 0xFF),
    )


@pytest.fixture(params=["quoted", pytest.param("collected", marks=pytest.mark.reference)])
def vectors(request):
    if request.param == "quoted":
        return QUOTED
    file = request.getfixturevalue("reference") / "data/bme280/bme280_vectors.json"
    vectors = json.loads(file.read_text())["vectors"]
    assert len(vectors) >= 24
    return vectors


def check(vectors, results):
    for vector, values in zip(vectors, results, strict=True):
        for (name, scale, tolerance), value in zip(CHANNELS, values, strict=True):
            expected = vector["expected"].get(name)
            if expected is None:
                assert value is None, (vector["name"], name)
            else:
                assert type(value) is int, (vector["name"], name)
                assert abs(value - expected * scale) <= tolerance, (vector["name"], name)


def test_vectors(vectors):
    check(vectors, [measure(*recording(vector)) for vector in vectors])


@pytest.mark.parametrize("runtime", [MICROPYTHON, ESP8266], ids=lambda path: path.name)
def test_vectors_on_micropython(vectors, runtime, tmp_path):
    script = tmp_path / "vectors.py"
    calls = "".join(f"print(measure{recording(vector)!r})\n" for vector in vectors)
    script.write_text(Path(recorded_bus.__file__).read_text() + calls)
    run = subprocess.run([runtime, script], capture_output=True, text=True, timeout=60)
    assert run.returncode == 0, run.stdout + run.stderr
    check(vectors, [ast.literal_eval(line) for line in run.stdout.splitlines()])


def test_the_datasheets_formulas_give_boschs_results():
    """So the next test, and the model's, may trust them."""
    for vector in QUOTED:
        _, main, humidity, data, _ = recording(vector)
        found = dict(
            zip(
                (name for name, *_ in CHANNELS),
                datasheet.compensate(main, humidity, data),
                strict=True,
            )
        )
        for name, expected in vector["expected"].items():
            assert found[name] == pytest.approx(expected, abs=1e-3), (vector["name"], name)


@pytest.mark.parametrize("vector", QUOTED[1:], ids=lambda vector: vector["calib_88"][:4])
def test_the_driver_follows_the_datasheets_formulas_over_the_whole_range(vector):
    _, main, humidity, _, _ = recording(vector)
    pressures, temperatures = range(200_000, 700_000, 49_999), range(340_000, 700_000, 17_989)
    compared = 0
    for codes in itertools.product(pressures, temperatures, range(18_000, 40_000, 2_477)):
        data = (codes[0] << 44 | codes[1] << 20 | codes[2]).to_bytes(8)
        truth = datasheet.compensate(main, humidity, data)
        if -40 <= truth[0] <= 85 and 30_000 <= truth[2] <= 110_000:
            compared += 1
            # The integer form drops three bits of the temperature's code, which is worth 0.5 Pa.
            assert measure(0x60, main, humidity, data) == (
                pytest.approx(100 * truth[0], abs=1),
                pytest.approx(1000 * truth[1], abs=6),
                pytest.approx(10 * truth[2], abs=10),
            ), codes
    assert compared > 1000


@pytest.mark.parametrize("chip_id", [0x56, 0x57, 0x58])
def test_bmp280_has_no_humidity_whatever_its_registers_hold(chip_id):
    bus = bme280(humidity=bytes(7), chip_id=chip_id)
    sensor = open_sensor(bus)
    assert sensor.chip == "bmp280"
    assert sensor.read() == (2508, None, 1006533)
    assert bus.log == [("write", 0xF4, 0x25), ("sleep", 10), ("read", 0xF2, 3), ("read", 0xF7, 6)]


def test_calibration_is_read_after_the_reset_has_finished():
    bus = bme280()
    assert BME280(bus, bus.sleep_ms).chip == "bme280"
    assert bus.log == [
        ("read", 0xD0, 1),
        ("write", 0xE0, 0xB6),
        ("sleep", 2),
        ("read", 0xF2, 3),
        ("read", 0x88, 26),
        ("read", 0xE1, 7),
    ]


def test_every_reading_is_forced_at_1x_with_no_filter():
    bus = bme280()
    sensor = open_sensor(bus)
    assert sensor.read() == sensor.read()
    assert bus.log == 2 * [
        ("write", 0xF2, 0b001),
        ("write", 0xF4, 0b001_001_01),
        ("sleep", 10),
        ("read", 0xF2, 3),
        ("read", 0xF7, 8),
    ]


@pytest.mark.parametrize("data", ["8000007eed007000", "655ac08000007000", "655ac07eed008000"])
def test_one_idle_code_is_a_legal_reading(data):
    assert None not in open_sensor(bme280(data=bytes.fromhex(data))).read()


@pytest.mark.parametrize("chip_id", [0x00, 0x55, 0x61, 0xFF])
def test_another_chip_is_named_and_never_written_to(chip_id):
    bus = bme280(chip_id=chip_id)
    with pytest.raises(OSError, match=f"chip id 0x{chip_id:02x}"):
        open_sensor(bus)
    assert bus.log == [("read", 0xD0, 1)]


@pytest.mark.parametrize("fill", [b"\x00", b"\xff"])
@pytest.mark.parametrize(("block", "length"), [("main", 26), ("humidity", 7)])
def test_blank_calibration(block, length, fill):
    with pytest.raises(OSError, match="calibration is blank"):
        open_sensor(bme280(**{block: fill * length}))


def test_a_reset_that_never_ends():
    bus = bme280()
    bus.registers[0xF3] = 0x01
    with pytest.raises(OSError, match="stays busy"):
        open_sensor(bus)


def test_the_wait_is_bounded_and_the_next_reading_works():
    bus = bme280()
    sensor = open_sensor(bus)
    bus.registers[0xF3] = 0x08
    with pytest.raises(OSError, match="stays busy"):
        sensor.read()
    assert sum(entry[1] for entry in bus.log if entry[0] == "sleep") == 20
    bus.registers[0xF3] = 0
    assert sensor.read()[0] == 2508


def test_a_slow_measurement_is_awaited():
    bus = bme280()

    def sleep_ms(ms):
        bus.registers[0xF3] = 0x08 if ms == 10 else 0

    assert BME280(bus, sleep_ms).read()[0] == 2508
    assert bus.log[-3:] == [("read", 0xF2, 3), ("read", 0xF2, 3), ("read", 0xF7, 8)]


def test_an_unplugged_bus_that_reads_zeros_gives_no_values():
    bus = bme280()
    sensor = open_sensor(bus)
    bus.registers[:] = bytes(256)
    bus.masks.clear()
    assert sensor.read() == (None, None, None)


def test_a_pressure_below_zero_is_missing():
    assert open_sensor(bme280(data=bytes.fromhex("fffff07eed007000"))).read()[2] is None
