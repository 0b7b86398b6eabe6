"""Against a real PostgreSQL."""

import json
import random
import re
import secrets
import shutil
import threading
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import psutil
import psycopg
import pytest
from benchmarks.servers import PostgresServer
from psycopg.rows import dict_row

from docs.manual import first_example
from sealmote.home.backup import back_up
from sealmote.home.folder import Home
from sealmote.nodes.renaming import rename
from sealmote.outputs.following import Follower
from sealmote.outputs.forwarding import outputs_of
from sealmote.outputs.table import Table
from sealmote.store import cursors, database, retention, rows
from sealmote.store.trials import Cell
from sealmote.store.writer import Writer
from support import ROOT
from support.commands import Background, Serve, eventually, fixed_ports, refusal
from support.home_assistant import deliver, describe
from support.mounts import OWN_MOUNTS, can_mount
from support.past import DAY, HOUR, NOW, add_reading
from support.wired import WiredObserver
from support.wired_app import WiredApp
from support.workbench import edit

HOSTILE = "x'); DROP TABLE sealmote.reading_rows; --\\N\\ \"é"


@pytest.fixture(scope="module")
def server():
    with PostgresServer() as running:
        running.start()
        yield running


class Database:
    def __init__(self, server, options=""):
        self.server, self.name = server, "d" + secrets.token_hex(4)
        with server.connect() as pg:
            pg.execute(f"CREATE DATABASE {self.name} {options}")

    def serve(self, home, user="admin", password=None):
        edit(home, "postgres", dsn=self.server.dsn(self.name, user))
        home.secrets_file.write_text(f'postgres_password = "{password or self.server.password}"')

    def ask(self, query, *values):
        with self.server.connect(self.name) as pg:
            found = pg.cursor(row_factory=dict_row).execute(query, values or None)
            return found.fetchall() if found.description else None

    def rows(self, home):
        """In the form that `export` has."""
        query = "SELECT * FROM sealmote.readings WHERE home = %s ORDER BY message, seq"
        found = self.ask(query, home.name())
        for row in found:
            del row["home"]
            row |= row.pop("declared") or {}
            row |= {f"{name}_unit": unit for name, unit in (row.pop("units") or {}).items()}
        return [{key: value for key, value in row.items() if value is not None} for row in found]

    def equals_export(self, home):
        with suppress(psycopg.errors.UndefinedTable):
            return self.rows(home) == export(home) != []
        return False


def export(home):
    table = Table(home, rows.Selection())
    found = [
        {n: v for n, v in zip(table.names, row, strict=True) if v is not None} for row in table
    ]
    return [row | {"time": datetime.fromisoformat(row["time"])} for row in found]


@pytest.fixture
def pg(server, home):
    (made := Database(server)).serve(home)
    return made


def forward(home):
    with database.changing(home.store_file) as db:
        cursors.keep_only(db, ["postgres"])
    Follower(home, *outputs_of(home), threading.Event()).run(until_caught_up=True)


@pytest.fixture
def following(home, stack, monkeypatch):
    """Starts a follower that goes on until the test ends."""
    for name in "_POLL_S", "_FIRST_PAUSE_S", "_LONGEST_PAUSE_S":
        monkeypatch.setattr(f"sealmote.outputs.following.{name}", 0.03)

    def start():
        stop = threading.Event()
        thread = threading.Thread(target=Follower(home, *outputs_of(home), stop).run)
        thread.start()
        stack.callback(thread.join)
        stack.callback(stop.set)

    return start


def test_it_holds_what_export_does_with_marks_and_text_as_they_are(home, observer, pg):
    attic, porch = observer.enrol("attic"), WiredApp(home)
    describe(attic, runtime="emulated", sensor="simulated", backend=HOSTILE)
    for _ in range(30):
        attic.take()
    deliver(observer, attic, 2100, None, 0)
    deliver(observer, observer.enrol("lab", lab=True, profile="plain"))
    observer.settle(porch)
    edit(home, name=HOSTILE)
    forward(home)
    found = pg.rows(home)
    assert found == export(home)
    assert (found[0]["backend"], found[0]["sensor"]) == (HOSTILE, "simulated")
    assert [row["node"] for row in found if not row["authenticated"]] == ["lab"]
    assert pg.ask("SELECT name, value, unit FROM sealmote.declared ORDER BY 1") == [
        {"name": "battery", "value": 3.7, "unit": "V"},
        {"name": "door", "value": 0, "unit": None},
    ]
    assert list(pg.ask("SELECT * FROM sealmote.readings")[0])[: 1 + len(rows.NAMES)] == [
        "home",
        *rows.NAMES,
    ]


@pytest.mark.parametrize("stays_connected", [True, False])
@pytest.mark.parametrize("in_a_reading", [True, False])
def test_delays_that_come_later_get_there(
    home, observer, pg, following, stays_connected, in_a_reading
):
    deliver(observer, attic := observer.enrol("attic"))
    following() if stays_connected else forward(home)
    eventually(lambda: pg.equals_export(home), 10)
    assert "round_trip_us" not in pg.rows(home)[0]
    attic.take() if in_a_reading else describe(attic, runtime="host")
    observer.settle(attic)
    if not stays_connected:
        forward(home)
    eventually(lambda: pg.equals_export(home), 10)
    assert "round_trip_us" in pg.rows(home)[0]


def test_the_end_of_a_trial_and_a_rename_get_there(home, pg):
    home.add_node("attic", {})
    store = Writer(home.store_file, 0, "", "", "")
    with store.transaction():
        cell = Cell("sealed", "mqtt", None, None, None, None, 1, None)
        store.trials.resume(
            store.trials.create(("e", "", 0, "", 0), [cell], [("attic", 1, 0)], (0, 1)), 0
        )
        store.trials.offer(trial := store.trials.waiting("attic"), 1, NOW)
        store.boot(add_reading(store, NOW, 0).name._replace(boot=2), trial.id)
        add_reading(store, NOW + 1, 0, boot=2)
    forward(home)
    with store.transaction():
        store.trials.finish(trial, 1, NOW)
    store.close(0)
    rename(home, "attic", "loft")
    forward(home)
    assert [(row["node"], row.get("analysed")) for row in pg.rows(home)] == [
        ("loft", None),
        ("loft", True),
    ]
    assert pg.equals_export(home)


def test_homes_share_it_even_under_one_name(home, observer, pg, tmp_path):
    (other := Home.create(tmp_path / "other" / "home")), deliver(observer, observer.enrol("attic"))
    pg.serve(other)
    with WiredObserver(other) as second:
        deliver(second, second.enrol("attic"), 500)
    for each in home, other, home, other:
        forward(each)
    assert sorted(row["temperature_c"] for row in pg.rows(home)) == [5, 21]
    edit(other, name="annex")
    forward(other)
    assert pg.equals_export(home)
    assert pg.equals_export(other)


@pytest.mark.parametrize("readings_since", [0, 2, 20])
def test_a_restored_home_ends_equal_and_what_it_lost_is_set_aside(
    home, pg, tmp_path, readings_since
):
    with WiredObserver(home) as observer:
        attic = observer.enrol("attic")
        for number in range(12):
            deliver(observer, attic, number)
            if number == 6:
                back_up(home, tmp_path / "backup")
    rename(home, "attic", "loft")
    forward(home)
    shutil.rmtree(home.folder)
    (tmp_path / "backup").rename(home.folder)
    with WiredObserver(home) as observer:
        for number in range(readings_since):
            deliver(observer, attic, 100 + number)
    forward(home)
    assert pg.rows(home) == export(home)
    lost = pg.ask("SELECT node, seq FROM sealmote.lost_in_restores ORDER BY seq")
    assert lost == [{"node": "attic", "seq": seq} for seq in range(7, 12)]


def test_retention_waits_for_it_and_neither_ends_deleting_doubles_a_reading(home, pg):
    store = Writer(home.store_file, 0, "", "", "")

    def add(hours):
        with store.transaction():
            for hour in hours:
                add_reading(store, NOW + hour * HOUR, hour)

    def prune():
        with database.for_upkeep(home.store_file) as db:
            now = NOW + 10 * DAY
            return sum(retention.prune(db, 1, now)), retention.held_back_by(db, 1, now)

    add(range(10))
    forward(home)
    add(range(10, 100))
    assert prune() == (10, ["postgres"])
    pg.ask("DELETE FROM sealmote.reading_rows WHERE seq < 5")
    forward(home)
    assert prune()[0] > 50
    store.close(0)
    assert [row["seq"] for row in pg.rows(home)] == list(range(5, 100))


def one_line_until(mend, home, pg, following, caplog):
    """Returns the line, having checked that nothing was lost."""
    following()
    eventually(lambda: caplog.messages, 20)
    time.sleep(0.5)  # for many more attempts
    (line,) = caplog.messages
    mend()
    eventually(lambda: pg.equals_export(home), 20)
    assert pg.server.password not in line
    return line


def test_a_wrong_password_is_one_line(home, observer, pg, following, caplog):
    deliver(observer, observer.enrol("attic"))
    pg.ask("CREATE ROLE mistaken LOGIN SUPERUSER PASSWORD 'another'")
    pg.serve(home, "mistaken", "hunter2")

    def mend():
        pg.ask("ALTER ROLE mistaken PASSWORD 'hunter2'")

    line = one_line_until(mend, home, pg, following, caplog)
    assert 'password authentication failed for user "mistaken"; check postgres_password' in line
    assert "hunter2" not in line


def test_a_missing_right_is_one_line_and_the_manuals_grants_are_enough(
    home, observer, pg, following, caplog
):
    deliver(observer, attic := observer.enrol("attic"))
    forward(home)
    deliver(observer, attic)
    pg.ask(f"CREATE ROLE library LOGIN PASSWORD '{pg.server.password}'")
    pg.serve(home, "library")
    grants = first_example("docs/home/outputs.md", "sql")
    line = one_line_until(lambda: pg.ask(grants), home, pg, following, caplog)
    assert "permission denied for schema sealmote; grant that" in line


def test_a_full_disk_is_one_line(home, observer, stack, following, caplog, tmp_path):
    attic = observer.enrol("attic")
    deliver(observer, attic)
    if can_mount(tmp_path):
        (small := tmp_path / "small").mkdir()
        script = f'mount -t tmpfs -o size=12m,mode=700 tmpfs {small} && exec "$@"'
        server = stack.enter_context(PostgresServer([*OWN_MOUNTS, "sh", "-c", script, "sh"]))
        server.start()
        with server.connect() as admin:
            admin.execute(f"CREATE TABLESPACE small LOCATION '{small}'")
        (pg := Database(server, "TABLESPACE small")).serve(home)
        forward(home)
        ballast = Path(f"/proc/{server.process.pid}/root{small}/ballast")
        with suppress(OSError):
            ballast.write_bytes(bytes(12 << 20))
        mend = ballast.unlink
    else:  # the same error, by the nearest means
        (server := stack.enter_context(PostgresServer())).start()
        (pg := Database(server)).serve(home)
        forward(home)
        pg.ask("""CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN RAISE disk_full; END';
            CREATE TRIGGER fail BEFORE INSERT ON sealmote.reading_rows EXECUTE FUNCTION fail()""")

        def mend():
            pg.ask("DROP FUNCTION fail CASCADE")

    for _ in range(5):
        for _ in range(60):
            attic.take()
        observer.settle(attic)
    assert "its disk is full" in one_line_until(mend, home, pg, following, caplog)


def test_kills_of_serve_and_the_database_lose_and_double_nothing(tmp_path, stack):
    home, chance = Home.create(tmp_path / "home", fixed_ports()), random.Random(0)
    (server := stack.enter_context(PostgresServer())).start()
    (pg := Database(server)).serve(home)
    home.add_node("attic", {"interval_s": 0.02, "backlog": 4000})
    serve = stack.enter_context(Serve(home))
    node = stack.enter_context(Background(home, "node", "run", "attic"))
    for victim in "serve", "database", "database", "serve":
        count = len(export(home))
        eventually(lambda: pg.ask("SELECT to_regclass('sealmote.readings') AS it")[0]["it"])
        eventually(lambda: len(pg.rows(home)) > count)  # noqa: B023
        time.sleep(chance.random())
        if victim == "serve":
            for child in psutil.Process(serve.process.pid).children():
                child.kill()
            serve.kill()
            serve = stack.enter_context(Serve(home))
        else:
            server.kill()
            server.start()
    node.stop()
    eventually(lambda: pg.equals_export(home))
    assert len(export(home)) > 100


def test_grafanas_queries_run(home, observer, pg):
    describe(attic := observer.enrol("attic"), sensor="simulated")
    deliver(observer, attic)
    deliver(observer, attic)
    deliver(observer, observer.enrol("lab", lab=True, profile="plain"))
    observer.settle(WiredApp(home))
    forward(home)
    board = json.loads((ROOT / "examples/grafana.json").read_text())
    queries = [target["rawSql"] for panel in board["panels"] for target in panel["targets"]]
    # As Grafana's pkg/tsdb/grafana-postgresql-datasource/macros.go expands them
    macros = {
        "$__timeFilter(time)": "time BETWEEN '2000-01-01T00:00:00Z' AND '2100-01-01T00:00:00Z'",
        "$__timeGroupAlias(time, $__interval)": 'floor(extract(epoch from time)/60)*60 AS "time"',
        "${home:sqlstring}": "'home'",
    }
    shown = set()
    for query in [*queries, board["templating"]["list"][1]["query"]]:
        found = pg.ask(re.sub("|".join(map(re.escape, macros)), lambda m: macros[m[0]], query))
        assert found, query
        shown |= {row.get("metric") for row in found}
    assert shown >= {"home/attic (simulated)", "home/lab (unauthenticated)"}


@pytest.mark.parametrize(
    "dsn",
    ["postgresql://me:hunter2@db/x", "host=db password=hunter2", "postgres://db?password=hunter2"],
)
def test_a_password_in_the_settings_is_refused_and_not_shown(home, dsn):
    edit(home, "postgres", dsn=dsn)
    line = refusal(home, "serve")
    assert "secrets.toml" in line
    assert "hunter2" not in line
