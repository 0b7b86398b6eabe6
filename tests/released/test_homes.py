"""A home of the first release opens whole, before its migration and after it."""

import csv
import json
import logging
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from sealmote.home.folder import Home
from sealmote.home.keys import KeyFile
from sealmote.store import database, history, migrations, retention, summaries
from sealmote.support.errors import UserError
from sealnode import counters
from support.commands import exported, report
from support.killed_store import CAN_HOOK
from support.wired import WiredNode, WiredObserver

HOMES = "experiment", "faults", "retention"
# Each with an order for its rows
TABLES = {"boots": "id", "messages": "id", "readings": "boot_id, seq", "health": "1, 2, 3"}
TABLES |= dict.fromkeys(("generations", "setups", "rejections", "trials", "cells"), "1, 2")


def unpack(name, folder):
    with ZipFile(Path(__file__).with_name("homes.zip")) as homes:
        homes.extractall(folder, [file for file in homes.namelist() if file.startswith(name)])
    return Home.open(folder / name)


def migrate(home):
    """As `serve` does at its start, but without adding a run, which a report would show."""
    with closing(database.open_for_writing(home.store_file)) as db:
        summaries.catch_up(db)
        assert db.execute("PRAGMA user_version").fetchone() == (database.FORMAT,)
        assert db.execute("PRAGMA foreign_key_check").fetchall() == []


def as_released(now, then):
    """A later release may add keys."""
    if isinstance(then, dict):
        return {key: as_released(now[key], value) for key, value in then.items()}
    if isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


def tables(home):
    with closing(sqlite3.connect(home.store_file)) as db:
        found = {t: db.execute(f"SELECT * FROM {t} ORDER BY {by}") for t, by in TABLES.items()}
        return {t: ([c[0] for c in rows.description], rows.fetchall()) for t, rows in found.items()}


@pytest.mark.parametrize("migrated", [False, True])
@pytest.mark.parametrize("name", HOMES)
def test_it_gives_the_same_export_report_and_list(tmp_path, name, migrated):
    home = unpack(name, tmp_path)
    before = home.store_file.read_bytes()
    if migrated:
        migrate(home)

    rows = list(csv.DictReader((home.folder / "export.csv").read_text().splitlines()))
    assert len(rows) > 30
    assert as_released(exported(home), rows) == rows

    then = json.loads((home.folder / "report.json").read_text())
    del then["page"], then["version"]
    assert as_released(report(home, "report"), then) == then
    assert bool(then["metered"]) == bool(then["experiment"]) == (name == "experiment")

    then = json.loads((home.folder / "list.json").read_text())
    for node in then["nodes"]:
        del node["state"]  # its key was left out
    now = report(home, "node", "list")
    for node in now["nodes"]:  # that release showed the settings, even where a node ran otherwise
        node |= node["wanted"]
    assert as_released(now, then) == then
    assert (home.store_file.read_bytes() == before) != migrated


@pytest.mark.parametrize("name", HOMES)
def test_a_script_that_reads_the_old_tables_gets_the_same_rows(tmp_path, name):
    home = unpack(name, tmp_path)
    before = tables(home)
    database.open_for_writing(home.store_file).close()
    assert tables(home) == before
    migrate(home)
    assert tables(home) == before


def test_it_goes_on_from_where_it_was(tmp_path):
    home = unpack("retention", tmp_path)
    before = len(exported(home))
    with database.reading(home.store_file) as db:
        query = "SELECT max(boot), max(session) FROM boots, generations USING (node) WHERE node = ?"
        boot, session = db.execute(query, ["cellar"]).fetchone()
        (last_at,) = db.execute("SELECT max(received_at) FROM messages").fetchone()
    home.keys_folder.mkdir()
    (key_file := KeyFile().replaced()).save(home.key_path("cellar"))
    with WiredObserver(home) as observer:
        node = WiredNode("cellar", key_file.keys[0])
        node.take()
        assert observer.answer("cellar", node.next_frame()) is None  # its session is an old one
        node.board.files["counters-1.json"] = counters.encode(boot, session + 1)
        node.restart()
        node.take()
        observer.settle(node)
        assert len(observer.rows()) == before + 1
    with database.for_upkeep(home.store_file) as db:
        week = history.history(db, "cellar", "week", last_at)["series"]["sealed"]
        assert {1.91, 2.86} < set(week["most"]["temperature_c"])
        assert sum(retention.prune(db, 1, last_at)) > 100


def test_too_little_room_changes_nothing(tmp_path, monkeypatch):
    home = unpack("retention", tmp_path)
    before = home.store_file.read_bytes()
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=len(before)))
    with pytest.raises(UserError, match=r"needs .* MB free.*make room"):
        database.open_for_writing(home.store_file)
    assert home.store_file.read_bytes() == before


def test_a_long_migration_shows_its_progress(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(migrations, "_PROGRESS_S", 0)
    caplog.set_level(logging.INFO)
    migrate(unpack("retention", tmp_path))
    assert "upgrading: at message" in caplog.text
    assert "summarising the store: 100%" in caplog.text


@pytest.mark.slow
def test_a_kill_before_any_write_leaves_one_format_or_the_other(tmp_path):
    home = unpack("retention", tmp_path)
    command = [sys.executable, "-m", "released.killed_migration", home.folder]
    formats = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[1]))
    assert formats.keys() == ({"1", "2", "3"} if CAN_HOOK else {"3"})
