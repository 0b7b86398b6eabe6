"""The report's figures, against values worked out by hand."""

from contextlib import closing

import numpy as np
import pytest

from host.lab.report import synthetic
from host.lab.report.synthetic import START, Cell, insert
from sealmote.lab.report import terminal
from sealmote.lab.report.analysis import analyse
from sealmote.lab.report.statistics import Distribution
from sealmote.store import database, measurements

PLAIN = Cell("plain", "mqtt")
STATIC = Cell("sealed", "mqtt", "static", "x25519", "chacha20")
EPHEMERAL = STATIC._replace(agreement="ephemeral")
CLASSIC = STATIC._replace(profile="classic")


class Lab:
    """An experiment written a trial at a time. Each has 1 s of warm-up, then 9 s."""

    def __init__(self, path):
        self.path, self.now = path, START
        self.db = database.open_for_writing(path)
        self.db.executescript("PRAGMA synchronous = OFF; BEGIN")
        self.run = synthetic.start_run(self.db, START)
        insert(self.db, "experiments", name="a", plan="{}", seed=1, version="1", started_at=START)
        insert(self.db, "setups", profile="sealed", transport="mqtt")

    def cell(self, cell):
        return insert(self.db, "cells", experiment_id=1, **cell._asdict())

    def trial(self, cell, block=1, node="n", warm=(), stored=0, about=None, trial=(), **columns):
        """`columns` has a list for each column of the messages."""
        row = {"cell_id": cell, "node": node, "block": block, "state": "done", **dict(trial)}
        row |= {"started_at": self.now, "ended_at": self.now + 10**7}
        trial_id = insert(self.db, "trials", **row, warmup_ms=1000, duration_ms=10_000)
        name = {"node": node, "generation": 1, "boot": trial_id, "profile": "sealed"}
        boot = insert(self.db, "boot_log", **name, trial_id=trial_id, stored=stored, about=about)
        usual = {"run_id": self.run, "boot_id": boot, "setup_id": 1, "first_seq": 0, "resend": 0}
        usual |= {"readings": 1, "payload_bytes": 20, "frame_bytes": 46}
        if warm:
            insert(self.db, "message_log", **usual, received_at=self.now + 999_999, **warm)
        for index, values in enumerate(zip(*columns.values(), strict=True)):
            message = usual | dict(zip(columns, values, strict=True))
            insert(self.db, "message_log", **message, received_at=self.now + 10**6 + index)
        self.now += 10**7

    def results(self):
        self.db.commit()
        return analyse(self.path)


@pytest.fixture
def lab(tmp_path):
    made = Lab(tmp_path / "store.sqlite")
    with closing(made.db):
        yield made


@pytest.mark.parametrize("chunk_rows", [2, 1000])
def test_a_delay_is_summarised_without_warm_up_or_gaps(lab, monkeypatch, chunk_rows):
    monkeypatch.setattr(measurements, "_CHUNK_ROWS", chunk_rows)
    cell = lab.cell(PLAIN)
    lab.trial(cell, 1, warm={"transport_us": 9999}, transport_us=[None, None, 10, 30, 20])
    lab.trial(cell, 2, trial={"state": "interrupted", "cause": "silent"}, transport_us=[9999])
    lab.trial(cell, 2, transport_us=[40, 100], round_us=[500, 700], hold_us=[100, 200])
    lab.trial(cell, 3, trial={"state": "running"}, transport_us=[9999])
    results = lab.results()
    (found,) = results.cells
    delay = found.delays["transport"]
    assert (found.blocks, found.analysed_s, found.messages, delay.count) == (2, 18, 7, 5)
    assert (delay.mean_us, delay.sd_us) == pytest.approx((40, 1250**0.5))
    assert (delay.median_us, delay.p95_us, delay.p99_us) == pytest.approx((30, 88, 97.6))
    assert delay.block_means_us == {1: 20, 2: 70}
    assert found.delays["round_trip"].mean_us == 450
    points = [(point.count, point.mean_us, point.least_us, point.most_us) for point in found.series]
    assert points == [(3, 20, 10, 30), (2, 70, 40, 100)]
    assert found.series[1].middle_at == pytest.approx(START + 21 * 10**6, abs=results.bin_us)
    assert [(gap.kind, gap.cause, gap.block) for gap in results.gaps] == [
        ("interrupted", "silent", 2)
    ]


def test_a_message_counts_once_and_its_key_is_spread_over_readings(lab):
    lab.trial(
        lab.cell(STATIC),
        readings=[3, 1],
        resend=[1, 0],
        node_key_us=[1000, None],
        observer_key_us=[200, None],
        encrypt_us=[10, 30],
        transport_us=[100, 200],
        transport_bound_us=[50, 70],
        decrypt_us=[2, 6],
        envelope_bytes=[10, 12],
        ack_bytes=[30, 30],
        ack_envelope_bytes=[5, 5],
        handshake_bytes=[120, None],
    )
    (found,) = lab.results().cells
    assert (found.messages, found.readings, found.resends, found.handshakes) == (2, 4, 1, 1)
    assert found.delays["encrypt"].mean_us == 20
    assert (found.delays["node_key"].mean_us, found.delays["node_key"].sd_us) == (1000, None)
    assert found.delays["total"].mean_us == (3 * 112 + 236 + 1200) / 4
    assert (found.busy_us, found.idle_us) == (260, 999_740)
    assert (found.sizes.handshake_bytes, found.sizes.sent_bytes) == (120, 46 + 11 + 30 + 5 + 60)
    assert (found.transport_clock, found.transport_bound_us) == ("bounded", 60)


def test_what_is_missing_stays_empty(lab):
    lab.trial(lab.cell(CLASSIC), encrypt_us=[5], decrypt_us=[5])
    parts = {"encrypt_us": [5], "transport_us": [5], "decrypt_us": [5]}
    lab.trial(lab.cell(EPHEMERAL), observer_key_us=[5], **parts)
    lab.trial(lab.cell(STATIC), trial={"state": "refused", "cause": "no such curve"})
    results = lab.results()
    classic, _, refused = results.cells
    assert [cell.delays["total"] for cell in results.cells] == [None] * 3
    assert (classic.transport_clock, classic.transport_bound_us) == ("ntp", None)
    assert (classic.loss, classic.sizes.sent_bytes, classic.delays["node_key"]) == (None,) * 3
    assert (refused.busy_us, refused.analysed_s, refused.sizes.frame_bytes) == (None,) * 3
    assert "trials refused: 1" in terminal.summary(results)


def test_loss_is_what_finished_trials_took_and_did_not_store(lab):
    cell = lab.cell(STATIC)
    lab.trial(cell, 1, trial={"taken": 10}, stored=7, about='{"runtime": "emulated"}')
    lab.trial(cell, 2, trial={"taken": 10, "state": "interrupted"}, stored=1)
    lab.trial(cell, 2, trial={"taken": 10}, stored=10, about='{"runtime": "hardware"}')
    lab.trial(cell, 3, stored=4)
    (found,) = lab.results().cells
    assert (found.taken, found.stored, found.lost, found.loss) == (20, 21, 3, 0.15)
    assert found.marks == ["emulated"]


def test_a_difference_has_students_interval_over_shared_blocks(lab):
    control, twin, once = lab.cell(PLAIN), lab.cell(PLAIN), lab.cell(PLAIN)
    for block, (theirs, ours) in enumerate([(100, 110), (500, 520), (300, 330)], 1):
        lab.trial(control, block, transport_us=[theirs])
        lab.trial(twin, block, transport_us=[ours] * block)
    lab.trial(twin, 4, transport_us=[9999])
    lab.trial(once, 2, transport_us=[450])
    results = lab.results()
    none, three, one = (cell.delays["total"].difference_us for cell in results.cells)
    margin = 4.302653 * 10 / 3**0.5  # t at 2 degrees of freedom, from a table
    assert (three.mean, three.low, three.high) == pytest.approx(
        (20, 20 - margin, 20 + margin), rel=1e-5
    )
    assert (none, one.mean, one.low, one.high, one.is_clear) == (None, -50, None, None, False)
    assert len({cell.label for cell in results.cells}) == 3
    assert "One block gives no interval" in terminal.summary(results)


def test_the_control_is_the_nodes_most_alike_plain_cell(lab):
    large = {"payload_bytes": 512}
    plain = [
        PLAIN,
        PLAIN._replace(**large),
        PLAIN._replace(**large, cpu_mhz=160),
        PLAIN._replace(transport="http"),
    ]
    ids = [lab.cell(cell) for cell in plain]
    ids += [lab.cell(STATIC._replace(**changes)) for changes in ({}, large, {"payload_bytes": 64})]
    ids += [lab.cell(STATIC._replace(**large, cpu_mhz=160))]
    ids += [lab.cell(STATIC._replace(**large, transport="http"))]
    for cell in ids:
        lab.trial(cell)
    lab.trial(ids[4], node="other")
    assert [cell.control for cell in lab.results().cells] == [*[None] * 4, 1, 2, 1, 3, 4, None]


def test_a_killed_run_is_a_gap_from_its_last_message(lab):
    cell = lab.cell(PLAIN)
    lab.trial(cell, 1, transport_us=[1, 1, 1])
    lab.run = synthetic.start_run(lab.db, lab.now)
    lab.trial(cell, 2, transport_us=[1] * 7)
    (gap,) = lab.results().gaps
    assert (gap.kind, gap.started_at, gap.ended_at) == ("killed", START + 10**6 + 2, START + 10**7)


def clear_share(lab, nodes, added_us):
    """Each node is one experiment: 6 blocks that drift, with samples that follow one another."""
    chance = np.random.default_rng(5)
    cells = {lab.cell(PLAIN): 0, lab.cell(PLAIN): added_us}
    for node in range(nodes):
        for block, drift in enumerate(chance.normal(0, 2000, 6).cumsum(), 1):
            for cell, added in cells.items():
                wander = chance.normal(0, 100, 8).cumsum() + chance.exponential(100, 8)
                delays = (20_000 + drift + added + wander).astype(int).tolist()
                lab.trial(cell, block, str(node), transport_us=delays)
    found = [cell.delays["total"].difference_us for cell in lab.results().cells if cell.control]
    assert len(found) == nodes
    return np.mean([difference.is_clear for difference in found])


def test_identical_cells_differ_as_rarely_as_the_interval_allows(lab):
    # Of 400 tries at 5 %, 99 % of seeds give 10 to 32.
    assert 10 / 400 <= clear_share(lab, 400, 0) <= 32 / 400


def test_a_real_difference_is_found_under_a_larger_drift(lab):
    assert clear_share(lab, 40, 600) >= 0.95


def test_a_long_stream_keeps_exact_moments_and_close_quantiles():
    values = np.random.default_rng(1).lognormal(11, 1.5, 200_000).round() - 5000
    found = Distribution()
    for part in np.split(values, 20):
        found.add(part, np.ones_like(part))
    levels = [0.01, 0.5, 0.95, 0.99]
    assert (found.mean, found.sd) == pytest.approx((values.mean(), values.std(ddof=1)), rel=1e-12)
    assert found.quantiles(levels) == pytest.approx(np.quantile(values, levels), rel=0.0005)
    assert found.quantiles([0, 1]) == [values.min(), values.max()]


def test_the_newest_experiment_is_the_default_and_others_stay_out(tmp_path):
    path = tmp_path / "store.sqlite"
    synthetic.fill(path, name="first", cells=[PLAIN], blocks=2, messages=12)
    synthetic.fill(path, name="second", cells=[STATIC], blocks=1, messages=7)
    first, newest = analyse(path, "first"), analyse(path)
    assert [(cell.profile, cell.messages) for cell in first.cells] == [("plain", 20)] * 2
    assert [(cell.profile, cell.messages) for cell in newest.cells] == [("sealed", 5)] * 2
    assert (len(first.runs), len(first.gaps), len(newest.runs), newest.gaps) == (2, 3, 1, [])
