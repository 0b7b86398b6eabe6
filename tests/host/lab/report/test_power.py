"""Power in the report, against figures worked out by hand.

A trial is 12 s, with a reading each second. The first 2 s are warm-up, and 2 s pass before the
next. So trial n is analysed from 14n + 2 to 14n + 12 s, and that holds 10 readings.
"""

import json
import math
import sqlite3
from contextlib import closing

import pytest

from host.lab.report import synthetic
from sealmote.cli.report import report
from sealmote.lab.power import energy
from sealmote.lab.report import labels, page, plots, power_section, terminal
from sealmote.lab.report.analysis import analyse
from sealmote.lab.report.table_files import as_csv, as_latex
from sealmote.support.errors import UserError

PLAIN = synthetic.Cell("plain", "mqtt")
CLASSIC = synthetic.Cell("classic", "mqtt", "static", "x25519", "aes128")
PORCH = {"porch": synthetic.NODES["porch"]}


class Bench:
    def __init__(self, home):
        self.home = home

    def run(self, cells=(PLAIN,), blocks=1, nodes=PORCH, messages=12, gaps=False):
        options = {"cells": cells, "blocks": blocks, "nodes": nodes, "messages": messages}
        synthetic.fill(self.home.store_file, gaps=gaps, **options)

    def sql(self, query):
        with closing(sqlite3.connect(self.home.store_file)) as db, db:
            return db.execute(query).fetchall()

    def record(self, *stretches, **options):
        synthetic.record(self.home.power_file, stretches, **options)

    def compare(self, control_w, cell_w, **options):
        """Each has a figure for each block."""
        self.run([PLAIN, CLASSIC], len(cell_w))
        trials = enumerate(self.sql("SELECT cell_id, block FROM trials ORDER BY id"))
        watts = {1: control_w, 2: cell_w}
        self.record(*((14 * n, 14 * n + 14, watts[c][b - 1]) for n, (c, b) in trials), **options)

    def results(self, battery_mah=None):
        return analyse(self.home.store_file, None, self.home.power_file, battery_mah)

    def power(self):
        return self.results().cells[-1].power


@pytest.fixture
def bench(home):
    return Bench(home)


@pytest.mark.parametrize("sign", [1, -1])
def test_bins_are_split_at_the_edges_of_the_analysed_part(bench, sign):
    bench.run()
    bench.record((-1, 3, 2 * sign), (3, 11, 0.5 * sign), (11, 15, 3 * sign), bin_us=4_000_000)
    power = bench.results(battery_mah=1800).cells[0].power
    # 1 s at 2 W, 8 s at 0.5 W and 1 s at 3 W make 9 J, or 1.8 C at 5 V.
    assert (power.wh, power.ah, power.coverage) == pytest.approx((9 / 3600, 1.8 / 3600, 1))
    assert (power.mean_w, power.hour_wh, power.hour_ah) == pytest.approx((0.9, 0.9, 0.18))
    assert (power.reading_j, power.battery_h, power.step_w) == pytest.approx((0.9, 10, 0.0005))


@pytest.mark.parametrize("piece_us", [energy._PIECE_US, 700_000])
def test_a_gap_has_neither_energy_nor_readings(bench, monkeypatch, piece_us):
    monkeypatch.setattr(energy, "_PIECE_US", piece_us)
    bench.run()
    bench.record((0, 5, 0.4), (9, 12, 0.4))
    results = bench.results()
    power, (metered,) = results.cells[0].power, results.metered
    assert (power.wh, power.coverage, power.reading_j) == pytest.approx((2.4 / 3600, 0.6, 0.4))
    assert metered.gaps == [(synthetic.START + 5_000_000, synthetic.START + 9_000_000)]


def test_the_trace_is_open_even_at_a_gap_shorter_than_its_step(bench, monkeypatch):
    bench.run()
    bench.record((0, 5.01, 0.4), (5.02, 12, 0.4))
    monkeypatch.setattr(plots, "points", lambda heading, series, *rest: series[0])
    line = power_section._trace(bench.results().metered[0], [], "trace")
    assert [60 * x for x, y in zip(line.x, line.y, strict=True) if math.isnan(y)] == pytest.approx(
        [5.01, 5.02]
    )


def test_too_little_coverage_leaves_only_what_was_measured(bench):
    bench.run()
    bench.record((0, 6, 0.4))
    power = bench.results(battery_mah=1000).cells[0].power
    assert (power.wh, power.coverage) == pytest.approx((1.6 / 3600, 0.4))
    assert {power.mean_w, power.hour_wh, power.reading_j, power.battery_h} == {None}


def test_lost_readings_make_the_delivered_ones_dearer(bench):
    bench.run()
    bench.sql("DELETE FROM message_log WHERE first_seq IN (4, 5)")
    bench.record((0, 12, 0.4))
    assert bench.power().reading_j == pytest.approx(4 / 8)


def test_an_interrupted_trial_has_no_energy(bench):
    bench.run(blocks=2, gaps=True)
    bench.record((0, 14, 1), (14, 28, 50), (328, 340, 1))
    assert (bench.power().wh, bench.power().mean_w) == pytest.approx((20 / 3600, 1))


def test_the_block_is_the_unit_of_a_difference(bench):
    bench.compare([0.3, 0.5, 0.4], [0.31, 0.52, 0.43])
    power = bench.power()
    margin = 4.302653 * 0.01 / math.sqrt(3)  # Student's t for 2 degrees of freedom
    for found in power.difference_w, power.difference_reading_j:
        assert (found.mean, found.high - found.mean, found.blocks) == pytest.approx(
            (0.02, margin, 3)
        )
    assert power.too_small is False


@pytest.mark.parametrize(
    ("step_a", "words"), [(0.001, "Too small for this meter"), (None, "resolution is unknown")]
)
def test_a_difference_under_the_meters_step_is_not_called_clear(bench, step_a, words):
    bench.compare([0.3, 0.3], [0.304, 0.304], step_a=step_a)
    summary = terminal.summary(bench.results()).split("Power of")[1]
    assert words in summary
    assert ("*" in summary) == (step_a is None)


def test_overlaps_count_once_and_the_finer_meter_wins(bench):
    bench.run()
    bench.record((0, 12, 1), step_a=0.001)
    bench.record((4.1, 6.1, 2), (7.1, 8.1, 2), step_a=0.0001)
    bench.record((0, 12, 100), source="simulated", step_a=1e-9)
    results = bench.results()
    power = results.cells[0].power
    assert (power.wh, power.coverage, power.current_step_a) == pytest.approx((13 / 3600, 1, 0.001))
    assert not power.simulated
    assert [(each.recording, each.simulated) for each in results.left_out] == [(3, True)]


def test_a_recording_with_no_node_is_the_only_nodes(bench):
    bench.run()
    bench.record((0, 12, 1), node=None)
    assert bench.power().mean_w == pytest.approx(1)


@pytest.mark.parametrize(
    ("stretch", "options", "words"),
    [
        ((0, 12, 1), {"node": None}, "power assign 1 NODE"),
        ((0, 12, 1), {"node": "prch"}, "prch is not in this experiment"),
        ((0, 12, 1), {"aligned": False}, "count from zero"),
        ((3600, 3612, 1), {}, "time zone"),
    ],
)
def test_what_fits_no_trial_is_listed(bench, stretch, options, words):
    bench.run(nodes=synthetic.NODES)
    bench.record(stretch, source="import", **options)
    results = bench.results()
    assert [cell.power for cell in results.cells] == [None, None]
    assert words in " ".join(terminal.summary(results).split())
    assert words in as_csv(power_section.section(results, []).tables[0])


def test_a_home_with_no_experiment_has_power(bench):
    bench.run(messages=1000)
    bench.sql("DELETE FROM experiments")
    bench.record((100, 250, 0.4))
    results = bench.results()
    power = results.cells[0].power
    assert results.experiment is None
    assert (power.readings, power.reading_j) == (150, pytest.approx(0.4))
    assert power.coverage == pytest.approx(150 / 999, rel=1e-3)


def test_a_home_with_only_a_recording_has_a_trace(bench):
    bench.record((0, 9, 0.4))
    composed = page.compose(bench.results())
    assert composed.findings == [("Power", "porch drew 400 mW.")]
    assert [figure.name for figure in composed.sections[0].figures] == ["power-run-1"]


def test_a_simulated_meter_is_marked_everywhere(bench, capsys, monkeypatch):
    bench.compare([0.3, 0.3], [0.4, 0.41], source="simulated")
    results = bench.results(2000)
    section = power_section.section(results, labels.name_all(results.cells))
    texts = [figure.svg for figure in section.figures] + [terminal.summary(results)]
    texts += [write(table) for table in section.tables for write in (as_csv, as_latex)]
    assert ["simulated meter" in text.lower() for text in texts] == [True] * 10
    assert "ESP32: MQTT static AES-128" in as_csv(section.tables[0])
    monkeypatch.setattr(page, "write", lambda results, folder: None)
    report(home=[bench.home.folder], as_json=True, battery_mah=2000)
    printed = json.loads(capsys.readouterr().out)
    assert [cell["power"]["simulated"] for cell in printed["cells"]] == [True, True]
    assert printed["cells"][0]["power"]["battery_h"] == pytest.approx(2 / 0.06)


@pytest.mark.parametrize("capacity", [0, -1, math.nan, math.inf])
def test_a_battery_needs_a_capacity(home, capacity):
    with pytest.raises(UserError, match="--battery-mah"):
        report(home=[home.folder], battery_mah=capacity)
