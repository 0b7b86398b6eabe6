import csv
import json
import os
import subprocess
from datetime import UTC, datetime

import pyarrow.parquet
import pytest

from sealmote.store import database, rows, summaries
from sealmote.store.boots import BootName
from sealmote.store.trials import Cell
from sealmote.store.writer import Writer
from support import past
from support.commands import command, exported, output, refusal
from support.home_assistant import deliver
from support.past import NOW, add_reading
from support.wired import WiredObserver

PROMISED = """node boot seq time temperature_c humidity_pct pressure_hpa profile transport agreement
curve cipher runtime node_key_us encrypt_us transport_us observer_key_us decrypt_us round_trip_us
payload_bytes frame_bytes"""


@pytest.fixture
def filled(home):
    with WiredObserver(home) as observer:
        for name in ("attic", "cellar"):
            node = observer.enrol(name)
            for humidity in (45_000, None):
                node.take(-512, humidity, 1_013_257)
                observer.settle(node)
    return home


def test_an_empty_home_gives_the_header(home):
    assert set(PROMISED.split()) <= set(output(home, "export").strip().split(","))
    assert not home.store_file.exists()


def test_all_formats_hold_the_same_rows(filled, tmp_path):
    lines = [json.loads(line) for line in output(filled, "export", "--json").splitlines()]
    assert [
        (r["node"], r["temperature_c"], r["humidity_pct"], r["pressure_hpa"]) for r in lines
    ] == [
        (name, -5.12, humidity, 1013.257) for name in ("attic", "cellar") for humidity in (45, None)
    ]
    assert exported(filled) == [
        {key: "" if value is None else str(value) for key, value in row.items()} for row in lines
    ]
    output(filled, "export", "-o", tmp_path / "all.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "all.parquet").to_pylist() == [
        row | {"time": datetime.fromisoformat(row["time"])} for row in lines
    ]
    assert abs((datetime.now(UTC) - datetime.fromisoformat(lines[0]["time"])).total_seconds()) < 900


def test_one_node_can_be_chosen(filled):
    assert [row["node"] for row in exported(filled, "--node", "cellar")] == ["cellar"] * 2


def test_an_export_cannot_replace_the_homes_own_files(filled):
    for path in (filled.store_file, filled.settings_file, filled.key_path("attic")):
        assert "home's own files" in refusal(filled, "export", "-o", path)
    assert len(exported(filled)) == 4


def test_several_nodes_can_be_chosen_and_each_must_exist(filled):
    assert len(exported(filled, "--node", "attic", "--node", "cellar")) == 4
    assert "no node is called 'loft'" in refusal(filled, "export", "--node=loft", "--node=attic")


@pytest.mark.parametrize("name", ["r.json", "r.XLSX", "r.csv.gz"])
def test_another_formats_name_is_refused(filled, tmp_path, name):
    assert "export cannot write" in refusal(filled, "export", "-o", tmp_path / name)
    output(filled, "export", "-o", tmp_path / name, "--format", "csv")
    assert (tmp_path / name).read_text() == output(filled, "export")


def test_a_link_and_a_mode_are_kept_and_two_at_once_leave_one_whole(filled, tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    both = [subprocess.Popen(command(filled, "export", "-o", link)) for _ in range(2)]
    assert [each.wait() for each in both] == [0, 0]
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert real.read_text() == output(filled, "export")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "link.csv", "real.csv"]


def test_a_device_is_written_in_place(filled, tmp_path):
    with (tmp_path / "out").open("w+") as opened:
        subprocess.run(command(filled, "export", "-o", "/dev/stdout"), stdout=opened, check=True)
        assert opened.read() == output(filled, "export")


def test_a_paused_export_lets_the_log_be_emptied(home, observer):
    with observer.store.transaction():
        for seq in range(3):
            past.add_reading(observer.store, past.NOW, seq)
    paused = rows.stream(home.store_file, rows.Selection())
    next(paused)
    with observer.store.transaction():
        past.add_reading(observer.store, past.NOW, 3)
    with database.for_upkeep(home.store_file) as db:
        assert db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)
    assert len(list(paused)) == 2


def test_a_time_before_1970_is_a_valid_one(home, observer, tmp_path):
    with observer.store.transaction():
        past.add_reading(observer.store, -279_250_400, 0)
    assert exported(home)[0]["time"] == "1969-12-31T23:55:20.749Z"
    output(home, "export", "-o", tmp_path / "r.parquet")
    (row,) = pyarrow.parquet.read_table(tmp_path / "r.parquet").to_pylist()
    assert row["time"] == datetime.fromisoformat("1969-12-31T23:55:20.749Z")


@pytest.mark.parametrize("summarised", [0, 30, 48])
def test_a_span_of_time_can_be_chosen(home, observer, summarised):
    midnight = int(datetime.fromisoformat("2026-03-01T00:00Z").timestamp()) * 10**6
    for seq in range(48):
        with observer.store.transaction():
            past.add_reading(observer.store, midnight + seq * past.HOUR, seq)
        if seq + 1 == summarised:
            with database.for_upkeep(home.store_file) as db:
                summaries.catch_up(db)
    span = "--since", "2026-03-02", "--until", "2026-03-02T09:00+01:00"
    lines = output(home, "export", "--json", *span, env=os.environ | {"TZ": "XYZ-2"}).splitlines()
    assert [json.loads(line)["seq"] for line in lines] == list(range(22, 32))


def test_an_age_counts_back_from_now(filled):
    assert len(exported(filled, "--since", "2h")) == 4
    assert exported(filled, "--until", "1.5 d") == []
    assert "write a time as" in refusal(filled, "export", "--since", "yesterday")
    assert "not before" in refusal(filled, "export", "--since", "1h", "--until", "2h")


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_follow_prints_each_reading_once_as_it_comes(home, observer, stack, form):
    deliver(observer, attic := observer.enrol("attic"), 100)
    words = command(home, "export", "--follow", "--format", form)
    process = stack.enter_context(subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
    stack.callback(process.kill)
    rows = csv.DictReader(process.stdout) if form == "csv" else map(json.loads, process.stdout)
    for centi_c in 100, 200, 300:
        assert float(next(rows)["temperature_c"]) == centi_c / 100
        deliver(observer, attic, centi_c + 100)
    assert "--follow" in refusal(home, "export", "--follow", "--until", "1h")


def test_an_experiment_is_chosen_by_its_name(home):
    store = Writer(home.store_file, 0, "", "", "")
    with store.transaction():
        cell = Cell("sealed", "mqtt", None, None, None, None, 1, None)
        for trial, name in enumerate(("first", "second"), 1):
            store.trials.create((name, "", 0, "", 0), [cell], [("attic", 1, 0)], (0, 1))
            store.boot(BootName("attic", 1, "sealed", trial), trial)
            add_reading(store, NOW, 0, boot=trial)
        add_reading(store, NOW, 0, boot=3)
    store.close(0)
    assert [row["boot"] for row in exported(home, "--experiment", "second")] == ["2"]
    assert "it has first, second" in refusal(home, "export", "--experiment", "third")
