"""Saving a meter's bytes, and making a test of them."""

import json
from contextlib import closing
from itertools import islice

import numpy as np
import pytest

from sealmote.lab.power.meters.choice import DRIVERS, opener
from sealmote.lab.power.meters.raw import RawFile, replay
from sealmote.lab.power.samples import Break
from sealmote.support.errors import UserError
from support.serial_meters import stand_in
from support.usb_meters import EPOCH_US, Fnirsi, Km003c, integrated, joined, read_out

# Written by hand: the second reply is cut short, and then the meter is unplugged.
BUG_REPORT = [
    {"at": 0, "opened": "km003c"},
    {"at": 0, "sent": "0c010200"},
    {"at": 600, "got": "410182020100000b404b4c00c0f2fcff" + "00" * 36},
    {"at": 10_000, "got": ""},
    {"at": 10_000, "sent": "0c020200"},
    {"at": 10_600, "got": "410282020100000b404b"},
    {"at": 260_000, "got": ""},
    {"at": 260_000, "sent": "0c030200"},
    {"at": 260_100, "fault": "unplugged"},
]


def lines(events):
    return "".join(json.dumps(event) + "\n" for event in events)


@pytest.mark.parametrize("ending", ["", "\n", '{"at": 27'])
def test_a_bug_report_becomes_a_test(tmp_path, ending):
    (path := tmp_path / "report").write_text(lines(BUG_REPORT) + ending)
    samples, *breaks = replay(path, *DRIVERS["km003c"])
    assert np.array(samples).tolist() == [[0], [5.0], [-0.2]]
    assert breaks == [Break("a reply was lost or spoilt"), Break("unplugged")]


@pytest.mark.parametrize(("name", "kind"), [("c1", Fnirsi), ("km003c", Km003c)])
def test_reopening_appends_and_a_replay_gives_what_was_read(tmp_path, name, kind):
    model, start = DRIVERS[name]
    saved, live = RawFile(tmp_path / "raw"), []
    for began_us in (EPOCH_US, EPOCH_US + 5_000_000):
        transport = kind(lambda n, frame: [] if n == 20 else [(n, frame)], 2, began_us)
        meter = start(saved.tap(transport, model), model)
        parts, error = read_out(meter)
        meter.close()
        live += [*parts, Break(error)]
    replayed = list(replay(tmp_path / "raw", model, start))
    assert np.array_equal(joined(replayed), joined(live))
    assert integrated(replayed) == integrated(live)
    assert len(integrated(live)[1]) == 3


@pytest.mark.parametrize("name", ["ct3", "tc66"])
def test_a_serial_driver_is_replayed_at_the_saved_pace(tmp_path, name):
    with (
        stand_in(name, tmp_path / "port", volts=5.0, amps=0.25) as device,
        closing(opener(name, str(device.port), tmp_path / "raw")()) as meter,
    ):
        live = []
        while len(live) < 5:
            live += meter.read()
    with closing(replay(tmp_path / "raw", *DRIVERS[name])) as replayed:
        samples = joined(islice(replayed, 2))
    assert (set(samples.volts), set(samples.amps)) == ({5.0}, {0.25})


def test_a_file_is_never_overwritten(tmp_path):
    saved = RawFile(path := tmp_path / "raw")
    path.write_text("mine")
    with pytest.raises(UserError, match="exists"):
        RawFile(path)
    with pytest.raises(UserError, match="exists"):
        saved.tap(Km003c(), DRIVERS["km003c"][0])
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("time,volts\n", "line 1"),
        (lines(BUG_REPORT[1:]), "line 1"),
        (lines([BUG_REPORT[0], {"at": 1, "got": "xy"}]), "line 2"),
        (lines([{"at": float("inf"), "opened": "km003c"}]), "line 1"),
        (lines([BUG_REPORT[0], {"at": 1, "fault": None}]), "line 2"),
        (lines([{"at": 0, "opened": "c1"}]), "of a c1"),
    ],
)
def test_another_kind_of_file_is_refused(tmp_path, text, message):
    (path := tmp_path / "raw").write_text(text)
    with pytest.raises(UserError, match=message):
        list(replay(path, *DRIVERS["km003c"]))
