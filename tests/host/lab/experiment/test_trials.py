"""Cells, gaps and the limits on unsealed frames, with the real node in scripted time."""

import struct
from contextlib import suppress

import pytest

from sealmote.lab.experiment.plan import Plan
from sealmote.store.progress import progress
from sealmote.support.errors import UserError
from sealnode import start
from sealnode.protocol import records, trial_records
from sealnode.protocol.frames import Rejected
from support.chip import PowerCut, enrolled_chip
from support.wired import WiredNode

MATRIX = {"profile": ["sealed", "plain"], "cipher": ["aes128", "aes256"], "payload_bytes": 300}


@pytest.fixture
def chip(observer, monkeypatch):
    return enrolled_chip(observer, monkeypatch, lab=True)


def begin(chip, matrix=MATRIX):
    plan = Plan(name="x", blocks=2, cell_s=50, matrix=[matrix | {"interval_s": 5}])
    trials = chip.observer.store.trials
    header = "x", "{}", 1, "test", 0
    trials.resume(trials.create(header, plan.cells(), plan.order(["attic"]), plan.times_ms()), 0)


def query(chip, sql):
    return chip.observer.store._db.execute(sql).fetchall()


def states(chip):
    return query(chip, "SELECT block, state, count(*) FROM trials GROUP BY 1, 2")


def run(chip, until=lambda: False):
    """Ends in a power cut, when the plan is finished or `until` says so."""

    def service():
        assert chip.now < 5_000_000, "the plan never finished"
        if until() or progress(chip.observer.store._db, "x", 0)["finished"]:
            raise PowerCut

    chip.service = service
    with pytest.raises(PowerCut):
        start.run_boot(chip.settings, chip)


def is_in_trial(chip, number):
    boots = "SELECT count(*) FROM boots WHERE trial_id AND stored > 2"
    return query(chip, boots) == [(number,)]


def test_a_node_runs_each_cell_and_comes_home(chip):
    begin(chip)
    run(chip)
    assert states(chip) == [(1, "done", 3), (2, "done", 3)]
    rows = [row for row in chip.observer.rows() if row["trial"]]
    assert {(r["profile"], r["cipher"], r["authenticated"], r["frame_bytes"]) for r in rows} == {
        ("sealed", "aes128", 1, 7 + 300 + 16),
        ("sealed", "aes256", 1, 7 + 300 + 16),
        ("plain", None, 0, 7 + 300),
    }
    assert query(chip, "SELECT sum(taken) FROM trials") == [(len(rows),)] == [(60,)]
    between = [row for row in chip.observer.rows() if not row["trial"]]
    assert {(row["profile"], row["cipher"]) for row in between} == {("sealed", "chacha20")}


def test_a_reset_repeats_only_its_block(chip):
    begin(chip)
    run(chip, lambda: is_in_trial(chip, 5))
    run(chip)
    assert states(chip) == [(1, "done", 3), (2, "done", 3), (2, "interrupted", 2)]
    assert query(chip, "SELECT cause FROM trials WHERE cause NOT NULL ORDER BY id") == [
        ("its block was interrupted",),
        ("the node restarted",),
    ]


def test_a_full_disk_marks_a_gap_and_the_plan_goes_on(chip):
    begin(chip)
    full_until = []

    def fill_the_disk():
        if not full_until and is_in_trial(chip, 2):
            full_until.append(chip.now + 200_000)
        query(chip, f"PRAGMA query_only = {bool(full_until) and chip.now < full_until[0]}")

    run(chip, fill_the_disk)
    assert states(chip) == [(1, "done", 3), (1, "interrupted", 2), (2, "done", 3)]
    assert ("the store could not be written",) in query(chip, "SELECT cause FROM trials")


def test_a_cell_that_never_delivers_cannot_strand_the_node_or_the_plan(chip):
    begin(chip)
    answer = chip.observer.answer
    chip.observer.answer = lambda name, frame: (
        None if frame[0] == 0x11 and frame[5:7] == b"\x01\x04" else answer(name, frame)
    )
    run(chip)
    assert query(
        chip,
        "SELECT DISTINCT cipher, cause FROM trials JOIN cells c ON c.id = cell_id"
        " WHERE state = 'refused'",
    ) == [("aes256", "the node could not deliver, 3 times")]
    assert query(chip, "SELECT count(*) FROM trials WHERE state = 'done'") == [(4,)]


def test_a_clock_that_the_node_lacks_is_refused(chip):
    begin(chip, {"cpu_mhz": 240})
    run(chip)
    assert states(chip) == [(1, "refused", 1), (2, "refused", 1)]


def test_a_node_that_was_not_flashed_as_lab_ignores_a_cell(chip):
    begin(chip)
    chip.settings["lab"] = False
    run(chip, lambda: chip.now > 200_000)
    assert {(row["profile"], row["trial"]) for row in chip.observer.rows()} == {("sealed", None)}


def test_only_a_lab_node_may_send_plain(home, observer):
    node = observer.enrol("attic", profile="plain")
    node.take()
    assert observer.answer("attic", node.next_frame()) is None
    assert observer.status("attic").rejected == {"not_lab": 1}
    with pytest.raises(UserError, match="--lab"):
        home.add_node("cellar", {"profile": "plain"})


def test_a_forged_plain_reading_displaces_no_sealed_one(home, observer):
    real = observer.enrol("attic", lab=True)
    forger = WiredNode("attic", home.key_file("attic").keys[0], profile="plain")
    forger.counters._next = 4000
    forger.take(temperature=9900)
    observer.settle(forger)
    real.take(temperature=2100)
    observer.settle(real)
    rows = [(r["boot"], r["seq"], r["temperature_c"], r["authenticated"]) for r in observer.rows()]
    assert rows == [(1, 0, 99, 0), (1, 0, 21, 1)]


def test_a_plain_ack_cannot_give_a_cell(observer):
    node = observer.enrol("attic", lab=True, profile="plain")
    node.take()
    observer.exchange(node)
    cell = struct.pack(trial_records.CELL_FIELDS, 1, 2, 1, 1, 1, 1, 1000, 0, 0, 1000)
    node.receive(observer.answer("attic", node.next_frame()) + records.pack(records.CELL, cell))
    assert (node.backlog.held, node.sender.cell) == (0, None)


def test_a_sealed_lab_node_takes_no_plain_reply(observer):
    node = observer.enrol("attic", lab=True)
    node.take()
    hello = node.next_frame()
    with pytest.raises(Rejected):
        node.receive(b"\x12" + hello[1:5] + bytes(2))


def test_a_cell_sets_power_saving_and_the_node_goes_back_to_its_own(chip):
    begin(chip, {"wifi_power_saving": [True, False]})
    seen, own = [], chip.settings["wifi_power_saving"]
    chip.configure = lambda settings: seen.append(settings["wifi_power_saving"])
    run(chip)
    assert (sorted(seen[::2]), seen[1::2]) == ([False, False, True, True], [own] * 4)


@pytest.mark.parametrize("profile", ["sealed", "plain"])
def test_a_cell_can_sleep_between_readings(chip, profile):
    begin(chip, {"profile": profile, "deep_sleep": True})
    wakes = 0

    def service():
        if progress(chip.observer.store._db, "x", 0)["finished"]:
            raise PowerCut

    chip.service = service
    with suppress(PowerCut):
        while wakes < 100:
            start.run_boot(chip.settings, chip)
            wakes += 1
    assert (wakes, states(chip)) == (20, [(1, "done", 1), (2, "done", 1)])
    counts = "SELECT t.taken, stored FROM trials t JOIN boots ON trial_id = t.id"
    assert query(chip, counts) == [(10, 10)] * 2
