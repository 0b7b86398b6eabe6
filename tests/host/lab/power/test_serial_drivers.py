"""Each serial driver, through pyserial, against a stand-in on a pty."""

import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from sealmote.lab.power import recorder
from sealmote.lab.power.meter import MeterError
from sealmote.lab.power.meters import rdtech_um, serial_polling, shizuku, tc66
from sealmote.lab.power.meters.serial_port import SerialPort
from sealmote.lab.power.samples import Break, Samples
from support.serial_meters import flip, stand_in

VOLTS, AMPS = 5.0, 0.125
DRIVERS = {
    model.name: (module, replace(model, period_s=min(model.period_s, 0.03)))
    for module in (shizuku, rdtech_um, tc66)
    for model in module.MODELS
}
every_model = pytest.mark.parametrize("name", DRIVERS)
every_driver = pytest.mark.parametrize("name", ["ct3", "um34c", "tc66"])
DAMAGE = {
    "first byte": flip(0),
    "current": flip(4),
    "body": flip(9),
    "cut short": lambda frame: frame[:-5],
    "noise within": lambda frame: frame[:7] + b"\xa5\x24\0\0\0" + frame[7:],
    "lost": lambda frame: b"",
}


@pytest.fixture
def device(name, tmp_path, monkeypatch):
    monkeypatch.setattr(serial_polling, "REPLY_TIMEOUT_S", 0.25)
    monkeypatch.setattr(shizuku, "SILENCE_S", 0.7)
    with stand_in(name, tmp_path / "meter", volts=VOLTS, amps=AMPS) as device:
        yield device


@pytest.fixture
def opener(name, device):
    module, model = DRIVERS[name]
    return lambda: module.start(SerialPort(device.port, model.link.baud), model)


@pytest.fixture
def meter(opener):
    with closing(opener()) as meter:
        yield meter


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def read_until(meter, done):
    """Checks that every sample on the way is true."""
    parts, began_at = [], time.time_ns() // 1000

    def step():
        for part in meter.read():
            parts.append(part)
            if isinstance(part, Samples):
                assert np.allclose(part.volts, VOLTS)
                assert np.allclose(part.amps, AMPS)
                assert np.all((began_at - 5e6 < part.at) & (part.at < time.time() * 1e6 + 1e6))
        return done(parts)

    wait_for(step)
    times = [at for part in parts if isinstance(part, Samples) for at in part.at]
    assert (np.diff(times) > 0).all()
    return parts


def flowing(parts):
    return len(parts) >= 2 and all(isinstance(part, Samples) for part in parts[-2:])


def broken(parts):
    return any(isinstance(part, Break) for part in parts)


def recovered(parts):
    return broken(parts) and flowing(parts)


@every_model
def test_split_frames_are_put_together(device, meter):
    device.piece_size = 29
    assert not broken(read_until(meter, flowing))


@every_model
def test_each_kind_of_damage_is_a_break_and_no_false_sample(device, meter):
    read_until(meter, flowing)
    for change in DAMAGE.values():
        device.damage(change)
        assert recovered(read_until(meter, recovered))


@every_driver
def test_a_frame_merged_with_its_copy_is_not_counted_twice(device, meter):
    read_until(meter, flowing)
    device.damage(lambda frame: frame * 2)
    assert recovered(read_until(meter, recovered))


@every_driver
def test_a_short_stall_is_a_break_and_a_long_one_an_error(device, meter):
    read_until(meter, flowing)
    device.stalled = True
    before = meter.read() + meter.read()
    device.stalled = False
    read_until(meter, lambda parts: recovered(before + parts))
    device.stalled = True
    with pytest.raises(MeterError, match=r"silent|no reply"):
        read_until(meter, lambda _: False)


@every_driver
def test_endless_damage_is_an_error(device, meter):
    device.damage(*[flip(9)] * 30_000)
    with pytest.raises(MeterError, match=r"no steady reports|damaged reply"):
        read_until(meter, lambda _: False)


@every_driver
def test_vanishing_is_an_error(device, meter):
    read_until(meter, flowing)
    device.vanish()
    with pytest.raises(MeterError, match="has gone"):
        read_until(meter, lambda _: False)


@every_driver
def test_closing_leaves_the_meter_idle_and_the_port_free(name, device, meter):
    read_until(meter, flowing)
    assert device.streaming == (name == "ct3")
    with pytest.raises(MeterError, match="another program"):
        SerialPort(device.port, 9600)
    meter.close()
    assert not device.streaming
    with closing(SerialPort(device.port, 9600)) as port:
        assert port.read(0.05) == b""


@every_driver
def test_a_port_that_does_not_answer_is_refused_and_freed(device, opener, monkeypatch):
    monkeypatch.setattr(serial_polling, "REPLY_TIMEOUT_S", 0.02)
    monkeypatch.setattr(shizuku, "REPLY_TIMEOUT_S", 0.02)
    device.stalled = True
    with pytest.raises(MeterError, match=r"other serial port|no reply") as _traceback_kept:
        opener()
    SerialPort(device.port, 9600).close()


@pytest.mark.parametrize("name", ["ct3"])
def test_a_ct3_left_streaming_by_a_crash_is_taken_over(device, opener):
    with closing(SerialPort(device.port, 115200)) as port:
        read_until(shizuku.start(port, shizuku.MODELS[0]), flowing)
    assert device.streaming
    with closing(opener()) as meter:
        assert not broken(read_until(meter, flowing))


def test_what_is_no_serial_port_is_refused_in_one_line(tmp_path):
    with pytest.raises(MeterError, match="no such port"):
        SerialPort(str(tmp_path / "file"), 9600)
    (tmp_path / "file").touch()
    with pytest.raises(MeterError, match="check that it is the meter's serial port"):
        SerialPort(str(tmp_path / "file"), 9600)


@every_driver
def test_the_recorder_reopens_and_sums_nothing_across_the_gap(
    device, opener, tmp_path, monkeypatch
):
    # So soon that the step is too short to be a gap by its length alone.
    monkeypatch.setattr(recorder, "_REOPEN_EVERY_S", 0.05)
    with recorder.recording(tmp_path / "power.db", "node", opener) as recording:
        wait_for(lambda: recording.status().wh)
        device.vanish()
        wait_for(lambda: recording.status().fault)
        away_at, measured_s = time.time() * 1e6, recording.status().measured_s
        time.sleep(0.1)
        device.appear()
        wait_for(lambda: recording.status().measured_s > measured_s)
    assert not device.streaming

    with closing(sqlite3.connect(tmp_path / "power.db")) as db:
        gaps = db.execute("SELECT started_at, ended_at FROM gaps").fetchall()
        bins = db.execute("SELECT started_at, length_us, joules FROM bins").fetchall()
    [(gap_start, gap_end)] = [gap for gap in gaps if gap[0] < away_at + 50_000 < gap[1]]
    before = [joules for at, length_us, joules in bins if at + length_us <= gap_start]
    after = [joules for at, _, joules in bins if at >= gap_end]
    assert before
    assert after
    assert len(before + after) == len(bins)
    measured_s = sum(length_us for _, length_us, _ in bins) / 1e6
    assert sum(before + after) == pytest.approx(VOLTS * AMPS * measured_s)
