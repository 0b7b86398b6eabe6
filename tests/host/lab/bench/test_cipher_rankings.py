"""The figure of merit, the tables and the recommendation, on figures that the tests choose."""

import csv
import dataclasses
import json
import random
import re

import pytest
from tools.records import ciphers as record
from tools.records import published

from sealmote.lab.bench.ciphers import merit, page, recommend, tables
from sealmote.lab.bench.ciphers.catalogue import algorithms
from sealmote.lab.bench.ciphers.merit import Metrics
from sealmote.lab.bench.ciphers.rows import UNITS, Measurement, grouped, row_of
from sealmote.lab.bench.targets import TARGETS
from support import ROOT

EQUAL = Metrics(1, 1, 1)
LEVELS = list(recommend.LEVEL_BITS)


def row(name, *samples, target="lx106", workload="seal", phase="encrypt", size=128, **more):
    each = algorithms()[name] if isinstance(name, str) else name
    more = {"optimisation": "-O2", "code_bytes": 500, "ram_bytes": 100} | more
    found = Measurement(target, workload, each, phase, payload_bytes=size, samples=samples, **more)
    return row_of(found, TARGETS[target].unit, TARGETS[target].caption)


def triathlon_rows(number):
    table = published.triathlon(number)
    labels = {"workload": "triathlon", "phase": table.phase}
    return [
        row(name, time, target=target, code_bytes=code, ram_bytes=ram, **labels)
        for target, builds in table.builds.items()
        for name, (code, ram, time) in builds.items()
    ]


@pytest.mark.parametrize("number", [2, 3, 4, 5])
def test_the_published_figures_give_the_published_order(number):
    table, rows = published.triathlon(number), triathlon_rows(number)
    merit.mark(rows, table.weights)
    ours = {each["algorithm"]: each["figure_of_merit"] for each in rows}
    assert len(ours) == 26
    assert published.rank_correlation(ours, table.merit) >= 0.98


def test_the_shipped_figures_are_the_papers(reference):
    with (reference / "published/dinu2019_results.csv").open() as file:
        theirs = list(csv.DictReader(file))
    with (ROOT / "tools/records/dinu2019.csv").open() as file:
        for ours, source in zip(csv.DictReader(file), theirs, strict=True):
            each = algorithms()[ours.pop("cipher")]
            assert each.name[:3] == source["cipher"][:3].lower()
            assert (8 * each.block_bytes, each.key_bits) == (
                int(source["block"]),
                int(source["key"]),
            )
            assert ours.items() <= source.items()


def test_rank_correlation_is_spearmans():
    from scipy.stats import spearmanr

    one, other = [1, 5, 5, 2, 9, 7], [3, 1, 8, 8, 9, 2]
    found = published.rank_correlation(dict(enumerate(one)), dict(enumerate(other)))
    assert found == pytest.approx(spearmanr(one, other).statistic)


@pytest.mark.parametrize(
    ("weights", "build", "score"), [(EQUAL, "-Os", 1 + 2 + 2), (Metrics(1, 1, 4), "-O3", 3 + 2 + 4)]
)
def test_the_weights_choose_each_ciphers_build(weights, build, score):
    labels = {"workload": "triathlon", "phase": "scenario-1"}
    rows = [
        row("xtea", 2000, optimisation="-Os", code_bytes=100, **labels),
        row("xtea", 1000, optimisation="-O3", code_bytes=300, **labels),
        row("hight", 9000, ram_bytes=50, **labels),
        row("led-80", absent="too big", **labels),
    ]
    merit.mark(rows, weights)
    assert [(each["opt"], each["score"]) for each in rows[:2] if each["score"]] == [(build, score)]
    assert not any(each["figure_of_merit"] for each in rows)
    table = tables.scenario(rows)
    assert [table.shown(line)[:2] for line in table.rows] == [
        ["1", "xtea"],
        ["2", "hight"],
        ["", "led-80"],
    ]
    assert "led-80: too big." in table.note
    assert merit.figures([{"a": 2, "b": 1}, {"a": 4}]) == {"a": 3}


def test_a_time_has_students_interval_and_a_count_is_exact():
    timed, counted = row("xtea", 18, 19, 20, 21, 22, target="host"), row("xtea", 7, 7)
    assert (timed["nanoseconds"], timed["exact"]) == (20, False)
    assert timed["margin_95"] == pytest.approx(2.776 * 1.5811 / 5**0.5, rel=1e-3)
    assert (counted["instructions"], counted["exact"], counted["margin_95"]) == (7, True, None)
    assert "exact" in next(tables.ranked([counted])).note
    assert "95%" in next(tables.ranked([timed])).note
    assert row("xtea", 7, 7, target="host")["exact"] is False


def test_a_payload_that_does_not_fit_borrows_no_figure_from_another():
    rows = [row("ascon-aead128", 5, phase=phase, size=16) for phase in ("init", "encrypt")]
    rows += [row("ascon-aead128", phase=phase, absent="too big") for phase in ("init", "encrypt")]
    _, large = tables.ranked(rows)
    assert large.shown(large.rows[0]) == ["", "ascon-aead128", "sound", "", "", "", ""]


def test_nothing_unfit_is_recommended_even_when_it_is_the_fastest():
    unproven = dataclasses.replace(algorithms()["aes-gcm-256"], vectors="unofficial")
    chosen = set()
    for each in [*algorithms().values(), unproven]:
        for found in recommend.recommend([row(each, 1)], LEVELS):
            if found.fastest:
                chosen.add((each.name, found.level))
                assert (each.kind, each.status) == ("aead", "sound")
                assert each.vectors != "unofficial"
                assert each.key_bits >= {"basic": 128, "advanced": 192, "admin": 256}[found.level]
            else:
                assert each.name not in str(found)
    assert {("ascon-aead128", "basic"), ("sealcrypto-chacha20-poly1305", "admin")} <= chosen


def test_the_fastest_and_the_nodes_best_are_named_for_each_level():
    rows = [
        row("trivium", 1),
        row("ketje-jr-v2", 2),
        row("ascon-aead128", 10),
        row("sealcrypto-aes-gcm-192", 20),
        row("sealcrypto-chacha20-poly1305", 30),
        row("lea-gcm-256", absent="too big"),
        row("lea-gcm-256", 1, phase="init"),
        row("lea-gcm-256", 5, size=16),
    ]
    found = recommend.recommend(rows, LEVELS)
    basic, advanced, admin, small, *_ = map(str, found)
    assert re.match(r"ascon-aead128 \(10 instructions.*--cipher aes192, at 2 times", basic)
    assert advanced.endswith("It is the node's --cipher aes192.")
    assert admin.endswith("It is the node's --cipher chacha20.")
    assert re.match("lea-gcm-256 .* None of the node's suites", small)
    recommend.mark(found)
    assert [(each["fastest_for"], each["node_suite_for"]) for each in rows[2:5]] == [
        ("basic", None),
        ("advanced", "basic advanced"),
        ("admin", "admin"),
    ]


def test_every_table_keeps_one_unit_and_shows_security(tmp_path):
    chance = random.Random(1)
    rows = triathlon_rows(2) + [
        row(name, chance.randrange(9, 999), target=target, workload=kind, phase=phase, size=size)
        for kind in ("seal", "pereira")
        for target in ("lx106", "msp430", "host")
        for name in ("lettersoup-curupira2-96", "ascon-aead128")
        for phase in ("init", "encrypt")
        for size in (16, 64)
    ]
    merit.mark(rows, EQUAL)
    for found in grouped(rows, "workload").values():
        for table in tables.ranked(found):
            assert len({line.source for line in table.rows}) == 1
            assert len(re.findall("instructions|cycles|seconds", table.title)) <= 1
            assert ("host" in table.name) != ("Nothing here ran on a chip" in table.caveat)
            for line in table.rows:
                _, name, security, *_ = table.shown(line)
                each = algorithms()[name.split()[0]]
                assert security == each.status.replace("_", " ")
                assert name.endswith(tables.DAGGER) == (each.vectors == "unofficial")
    assert all(sum(each[unit] is not None for unit in UNITS) == 1 for each in rows)

    index = page.write(rows, recommend.recommend(rows, LEVELS), EQUAL, tmp_path)
    html = index.read_text()
    assert "Figure of merit: scenario 1" in html
    assert "constant-time and in the sealed protocol" in html
    assert not re.findall(r'src="(?!data:)|<script', html)
    assert all((tmp_path / name).exists() for name in re.findall(r'href="([\w.-]+)"', html))
    assert json.loads((tmp_path / "results.json").read_text()) == rows


def test_the_docs_tables_set_our_figures_beside_the_papers():
    rows = triathlon_rows(2) + triathlon_rows(4)
    for each in rows:
        if (each["algorithm"], each["target"]) == ("led-80", "msp430"):
            each["cycles"] *= 2
    before = (ROOT / "docs/experiments/ciphers.md").read_text()
    after = record.rewritten(before, rows)
    assert after.count("| `led-80` | short key | C | 26 | 26 | 1.00 | **2.00** | 1.00 |") == 2
    assert after.partition("## Panahi")[2] == before.partition("## Panahi")[2] != ""
    assert record.rewritten(after, rows) == after
