import queue
import sqlite3
import time
from contextlib import contextmanager

import pytest

from sealmote.lab.power import recorder, spool, store
from sealmote.lab.power.meter import MeterError, Model
from sealmote.lab.power.recorder import recording
from sealmote.lab.power.samples import Break, Samples
from sealmote.store import database
from sealmote.support.errors import UserError
from support.commands import eventually

START = 1_700_000_000_000_000


class ScriptedMeter:
    """Its own opener. Each item of the script is one read."""

    model = Model("scripted", "Scripted", 0.01, 0.001)

    def __init__(self):
        self.script = queue.Queue()
        self.opened = self.closed = 0
        self.absent = False

    def __call__(self):
        if self.absent:
            raise MeterError("no meter is plugged in")
        self.opened += 1
        return self

    def read(self):
        try:
            item = self.script.get(timeout=0.005)
        except queue.Empty:
            return []
        if isinstance(item, Exception):
            raise item
        return item() if callable(item) else [item]

    def close(self):
        self.closed += 1

    def play(self, *items):
        for item in items:
            self.script.put(item)
        eventually(self.script.empty)


def one_watt(from_s, to_s):
    ticks = range(round(from_s * 20), round(to_s * 20) + 1)
    return Samples.of([(START + 50_000 * tick, 5, -0.2) for tick in ticks])


def stored(home):
    """Joules, and each gap in seconds."""
    with store.reading(home.power_file) as db:
        joules = db.execute("SELECT -total(joules) FROM bins").fetchone()[0]
        gaps = db.execute("SELECT started_at, ended_at, cause FROM gaps").fetchall()
    return round(joules, 6), [((a - START) / 1e6, (b - START) / 1e6, why) for a, b, why in gaps]


@contextmanager
def importing(home):
    with store.writing(home.power_file) as db, store.transaction(db):
        yield


@pytest.fixture
def meter(monkeypatch):
    monkeypatch.setattr(recorder, "_REOPEN_EVERY_S", 0.005)
    monkeypatch.setattr(recorder, "_GAPS_IN_A_STALL", 600)
    monkeypatch.setattr(spool, "_COMMIT_EVERY_S", 0.02)
    monkeypatch.setattr(database, "_BUSY_WAIT_S", 0.2)
    return ScriptedMeter()


def test_it_stores_all_that_it_read_and_leaves_the_meter_idle(home, meter):
    with recording(home.power_file, "attic", meter) as running:
        meter.play(one_watt(0, 3.6))
    assert running.status() == pytest.approx((5, -0.2, -1, 0.001, 0.0002, 0, None, 3.6, 0))
    assert stored(home) == (3.6, [])
    assert (meter.opened, meter.closed, running.recordings) == (1, 1, [1])


@pytest.mark.parametrize(
    ("fault", "cause", "opened"),
    [
        (Break("a bad checksum"), "a bad checksum", 1),
        (MeterError("unplugged"), "unplugged", 2),
        (KeyError(7), "the meter's driver failed with KeyError(7); please report it", 2),
    ],
)
def test_no_energy_is_summed_across_a_fault(home, meter, fault, cause, opened):
    with recording(home.power_file, None, meter) as running:
        meter.play(one_watt(0, 1), fault, one_watt(1.5, 2))
    assert stored(home) == (1.5, [(1, 1.5, cause)])
    assert (running.status().gaps, running.status().fault) == (1, None)
    assert meter.opened == meter.closed == opened


def test_a_meter_that_never_returns_leaves_a_gap_to_the_end(home, meter):
    with recording(home.power_file, None, meter) as running:
        meter.absent = True
        meter.play(one_watt(0, 1.1), MeterError("unplugged"))
        eventually(lambda: running.status().fault == "no meter is plugged in")
        assert (running.status().watts, running.status().gaps) == (None, 1)
        eventually(lambda: stored(home)[0] == 1.1)
        left_s = time.time() - START / 1e6
    ((started_s, ended_s, cause),) = stored(home)[1]
    assert (started_s, cause) == (1.1, "unplugged")
    assert ended_s >= left_s


def test_a_silent_meter_is_opened_again(home, meter, monkeypatch):
    monkeypatch.setattr(recorder, "_GAPS_IN_A_STALL", 0.05)
    with recording(home.power_file, None, meter) as running:
        meter.play(one_watt(0, 1))
        eventually(lambda: running.status().gaps and meter.opened > 1)
    assert "gave no sample" in stored(home)[1][0][2]


@pytest.mark.parametrize(
    ("step_s", "joules", "recordings"), [(0.5, 3, [1]), (-1, 1.95, [1]), (-3600, 3, [1, 2])]
)
def test_a_step_of_the_clock_is_a_gap(home, meter, monkeypatch, step_s, joules, recordings):
    def step(real=time.time_ns):
        monkeypatch.setattr(time, "time_ns", lambda: real() + round(step_s * 1e9))
        return [one_watt(1.05, 1.2)]  # by either clock

    with recording(home.power_file, None, meter) as running:
        meter.play(one_watt(0, 1), step, one_watt(1 + step_s, 3 + step_s))
    found, ((started_s, _, cause),) = stored(home)
    assert (found, started_s, cause) == (joules, 1, recorder.CLOCK_STEPPED)
    assert (running.recordings, meter.opened) == (recordings, 2)


def test_bins_wait_for_an_import_that_outlasts_the_recording(home, meter, stack, monkeypatch):
    stack.enter_context(importing(home))
    with recording(home.power_file, None, meter) as running:
        meter.play(one_watt(0, 5))
        eventually(lambda: "locked" in (running.status().fault or ""))
        meter.play(one_watt(5.05, 10))
        monkeypatch.setattr(time, "sleep", lambda _: stack.close())  # the wait on stopping
    assert stored(home) == (10, [])
    assert (running.status().fault, running.status().unstored_s) == (None, 0)


def test_what_cannot_be_held_becomes_one_gap(home, meter, monkeypatch):
    monkeypatch.setattr(spool, "MOST_HELD", 40)
    with recording(home.power_file, None, meter) as running:
        with importing(home):
            meter.play(one_watt(0, 100))
            eventually(lambda: running.status().fault)
        eventually(lambda: not running.status().fault)
        meter.play(one_watt(100.05, 101))
    assert stored(home) == (11.25, [(10, 99.75, spool.OVERFLOW)])
    assert running.status().unstored_s == 89.75


@pytest.mark.parametrize("freed", [True, False])
def test_a_full_disk_loses_nothing_unless_it_stays_full(home, meter, monkeypatch, freed):
    pages, transaction = [1], store.transaction

    def within_the_disk(db):
        db.execute(f"PRAGMA max_page_count = {pages[0]}")
        return transaction(db)

    monkeypatch.setattr(store, "transaction", within_the_disk)
    monkeypatch.setattr(spool, "_MOST_IN_A_COMMIT", 150)
    with recording(home.power_file, None, meter) as running:
        meter.play(one_watt(0, 100))
        eventually(lambda: "disk is full" in (running.status().fault or ""))
        pages[0] = 1000 if freed else 1
    assert stored(home) == (100 * freed, [])
    assert running.status().unstored_s == 100 * (not freed)
    assert running.recordings == [1] * freed


def test_a_node_has_one_recorder_and_its_recording_stays_meanwhile(home, meter):
    with recording(home.power_file, "attic", meter) as running:
        with (
            pytest.raises(UserError, match="attic's power is being recorded"),
            recording(home.power_file, "attic", meter),
        ):
            pass
        with recording(home.power_file, "cellar", ScriptedMeter()):
            meter.play(one_watt(0, 1))
        eventually(lambda: running.recordings)
        with pytest.raises(UserError, match="being recorded"):
            store.remove(home.power_file, 1)
    assert (meter.opened, stored(home)[0]) == (1, 1)
    store.remove(home.power_file, 1)
    assert stored(home) == (0, [])


def test_it_refuses_to_begin_without_a_meter_or_with_a_foreign_store(home, meter):
    meter.absent = True
    with pytest.raises(UserError, match="no meter"), recording(home.power_file, None, meter):
        pass
    assert not home.power_file.exists()
    db = sqlite3.connect(home.power_file)
    db.execute("CREATE TABLE theirs (x)")
    db.close()
    with pytest.raises(UserError, match="another program"), recording(home.power_file, None, meter):
        pass
