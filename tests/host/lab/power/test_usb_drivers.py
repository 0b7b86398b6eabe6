"""The FNIRSI and KM003C drivers, on published bytes and on stand-ins that misbehave."""

import csv
import random
import sqlite3
import threading
from contextlib import closing

import numpy as np
import pytest

from sealmote.lab.power import recorder
from sealmote.lab.power.meter import MeterError
from sealmote.lab.power.meters import fnirsi_frames, km003c
from sealmote.lab.power.meters.choice import DRIVERS
from sealmote.lab.power.meters.fnirsi_timeline import Timeline
from sealmote.lab.power.samples import Break, Samples
from support import meter_frames
from support.usb_meters import EPOCH_US, Fnirsi, Km003c, integrated, joined, read_out

each_driver = pytest.mark.parametrize(("name", "kind"), [("fnb58", Fnirsi), ("km003c", Km003c)])


def started(name, transport):
    model, start = DRIVERS[name]
    return start(transport, model)


@pytest.mark.parametrize(("asked", "reply", "volts", "amps"), meter_frames.KM003C, ids=["a", "b"])
def test_a_real_km003c_exchange_gives_its_published_values(asked, reply, volts, amps):
    assert km003c.request(asked[1]) == asked
    assert km003c.decode(reply, asked[1]) == (volts, amps)


def test_real_km003c_give_their_published_values_and_energy(reference):
    def table(name):
        return list(csv.DictReader((reference / "data/meters" / name).read_text().splitlines()))

    rows = []
    for row in table("frames/km003c_adc.csv"):
        asked = bytes.fromhex(row["request_hex"])
        assert km003c.request(asked[1]) == asked
        reading = km003c.decode(bytes.fromhex(row["reply_hex"]), asked[1])
        assert reading == (float(row["voltage_v"]), float(row["current_a"]))
        rows.append((round(float(row["time_s"]) * 1e6), *reading))
    (expected,) = (row for row in table("expected.csv") if row["meter"] == "KM003C")
    assert len(rows) == int(expected["rows"])
    bins, _ = integrated([Samples.of(rows)])  # the published figures bridge an 8 s gap
    assert sum(b.joules for b in bins) / 3600 == pytest.approx(float(expected["wh"]), rel=1e-3)
    assert sum(b.coulombs for b in bins) / 3600 == pytest.approx(float(expected["ah"]), rel=1e-3)


@pytest.mark.parametrize(
    ("name", "third"),
    [("fnb48", "keep_alive"), ("c1", "keep_alive"), ("fnb48s", "start"), ("fnb58", "start")],
)
def test_fnirsi_commands_are_the_published_ones(name, third):
    started(name, meter := Fnirsi()).read()
    sent = ("hello", "start", third, "keep_alive")
    assert meter.written == [meter_frames.FNIRSI_COMMANDS[each] for each in sent]


def test_a_fnirsi_report_framed_elsewhere_gives_its_readings():
    stream = meter_frames.FNIRSI_GREETING + meter_frames.FNIRSI_FOUR
    assert fnirsi_frames.Decoder().feed(stream) == [meter_frames.FNIRSI_FOUR_READINGS]


def test_any_flipped_bit_spoils_one_fnirsi_report_and_no_other():
    good = fnirsi_frames.report(4, bytes(range(60)))
    (readings,) = fnirsi_frames.Decoder().feed(good)
    assert readings[1] == (0x1211100F / 1e5, 0x16151413 / 1e5)
    for bit in range(512):
        bad = (int.from_bytes(good) ^ 1 << bit).to_bytes(64)
        assert fnirsi_frames.Decoder().feed(bad + good) == [None, readings]


SPOILERS = {
    "lost": lambda frame: [],
    "corrupt": lambda frame: [(0, frame[:4] + b"\x55" + frame[5:])],
    "wild": lambda frame: [(0, frame[:11] + b"\x55" + frame[12:])],
    "short": lambda frame: [(0, frame[:20])],
    "wrong id": lambda frame: [(0, frame[:1] + b"\x55" + frame[2:])],
}


@each_driver
@pytest.mark.parametrize("fault", SPOILERS)
def test_a_bad_frame_is_one_gap_with_no_energy(name, kind, fault):
    meter = kind(lambda n, frame: SPOILERS[fault](frame) if n == 30 else [(0, frame)])
    parts, _ = read_out(started(name, meter))
    bins, (gap,) = integrated(parts)
    assert gap.started_at < meter.made[30] < gap.ended_at < gap.started_at + 300_000
    assert set(joined(parts).volts) == {5.0}
    measured_us = bins[-1].ended_at - bins[0].started_at - (gap.ended_at - gap.started_at)
    assert abs(sum(each.joules for each in bins)) == pytest.approx(measured_us / 1e6)


@each_driver
def test_split_frames_lose_nothing(name, kind):
    meter = kind(lambda n, frame: [(0, frame[: n % 50 + 1]), (300, frame[n % 50 + 1 :])])
    parts, error = read_out(started(name, meter))
    at = joined(parts).at
    assert (error, integrated(parts)[1]) == ("unplugged", [])
    assert len(at) > 270
    assert set(np.diff(at)) == {10_000}


def test_a_late_km003c_reply_merged_with_the_next_is_not_taken_for_it():
    def spoil(n, frame):
        return [(250_000, frame[:8] + bytes(44))] if n == 30 else [(0, frame)]

    parts, _ = read_out(started("km003c", Km003c(spoil)))
    assert len(integrated(parts)[1]) == 1
    assert set(joined(parts).amps) == {-0.2}


def test_fnirsi_reports_that_come_late_and_merged_keep_their_own_times():
    meter = Fnirsi(lambda n, frame: [((40 - n) * 40_000 if 22 <= n < 40 else 0, frame)])
    parts, _ = read_out(started("fnb48", meter))
    assert integrated(parts)[1] == []
    ends = joined(parts).at[3::4].tolist()
    assert ends == meter.made[: len(ends)]


@pytest.mark.parametrize("period_us", [39_600, 40_000, 40_400])
def test_fnirsi_time_follows_the_host_through_jitter_and_a_wrong_crystal(period_us):
    chance = random.Random(1)
    meter = Fnirsi(lambda n, frame: [(round(chance.expovariate(1 / 3000)), frame)], life_s=60)
    meter.period_us = period_us
    parts, _ = read_out(started("fnb48", meter))
    assert integrated(parts)[1] == []
    ends = joined(parts).at[3::4]
    assert len(ends) > 1450
    assert np.abs(ends - meter.made[: len(ends)]).max() < 10_000


def test_fnirsi_time_never_steps_back_with_the_clock():
    timeline, parts = Timeline(), []
    for n in range(100):
        parts += timeline.add(n * 40_000 - (1_000_000 if n >= 40 else 0), [[(5.0, 0.2)] * 4])
    assert np.diff(joined(parts).at).min() > 0
    assert sum(isinstance(each, Break) for each in parts) == 1


@each_driver
@pytest.mark.parametrize("instead", [[], [(0, bytes(64))]], ids=["silence", "noise"])
def test_a_stall_is_an_error_within_seconds(name, kind, instead):
    meter = kind(lambda n, frame: [(0, frame)] if n < 10 else instead, life_s=60)
    parts, error = read_out(started(name, meter))
    assert "sends no readings" in error
    assert meter.now - meter.made[10] < 2_500_000
    assert len(joined(parts).at) == (40 if kind is Fnirsi else 10)


@each_driver
def test_closing_leaves_the_meter_idle_and_nothing_unread(name, kind):
    driver = started(name, meter := kind(life_s=60))
    for _ in range(5):
        driver.read()
    driver.close()
    assert meter.closed
    assert meter.read(5) == b""


@each_driver
def test_the_recorder_reopens_a_vanished_meter_and_marks_the_gap(name, kind, tmp_path, monkeypatch):
    monkeypatch.setattr(recorder, "_REOPEN_EVERY_S", 0.01)
    meters = [kind(life_s=2), kind(life_s=2, began_us=EPOCH_US + 2_300_000)]
    waiting, done = iter(meters), threading.Event()

    def opener():
        if meter := next(waiting, None):
            return started(name, meter)
        done.set()
        raise MeterError("unplugged")

    with recorder.recording(tmp_path / "power.db", "n1", opener):
        assert done.wait(20)
    with closing(sqlite3.connect(tmp_path / "power.db")) as db:
        began, ended, cause = db.execute(
            "SELECT started_at, ended_at, cause FROM gaps ORDER BY 1"
        ).fetchone()
        bins = db.execute("SELECT started_at, length_us, joules FROM bins").fetchall()
    assert (cause, ended - began >= 300_000) == ("unplugged", True)
    assert all(at + length <= began or at >= ended for at, length, _ in bins)
    assert 3.5 < abs(sum(joules for *_, joules in bins)) <= 4  # 1 W, for two lives of 2 s
    assert all(meter.closed for meter in meters)
