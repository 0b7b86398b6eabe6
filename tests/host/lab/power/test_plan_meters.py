"""Meters in plans, and the simulated meter."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from sealmote.cli import experiment
from sealmote.lab.experiment import plan as plans
from sealmote.lab.experiment import runner
from sealmote.lab.power import simulated, store
from sealmote.store import database
from sealmote.support.errors import UserError
from support.commands import Background, eventually, fixed_ports, run
from support.serial_meters import stand_in

PLAN = """
name = "metered"
blocks = 2
cell_s = 1.5
[[matrix]]
profile = ["sealed", "classic"]
interval_s = 0.2
[meters]
"""


@pytest.fixture
def write(tmp_path):
    def write(meters, text=PLAN):
        (tmp_path / "plan.toml").write_text(text + meters)
        return str(tmp_path / "plan.toml")

    return write


def stored(home, query):
    with store.reading(home.power_file) as db:
        return db.execute(query).fetchall()


@pytest.mark.parametrize(
    ("meters", "fault"),
    [
        ('a = {meter = "ct9"}', "meters.a.meter: is not a meter; use .*tc66"),
        ('a = {port = "x"}', "meters.a.meter: missing"),
        ('a = {meter = "ct3", prot = "x"}', "meters.a: .*did you mean port"),
        ('a = {meter = "ct3", port = ""}', "meters.a.port"),
        ('a = {meter = "ct3", port = "\\u0000"}', "meters.a.port"),
        ('a = {meter = "simulated", port = "x"}', "meters.a: port"),
        ('a = {meter = "ct3", port = "x"}\nb = {meter = "tc66", port = "./x"}', "b.port: is also"),
        ('a = {meter = "ct3"}\nb = {meter = "ct3", port = "x"}', "meters.a.port: missing"),
    ],
)
def test_a_bad_meter_is_refused_by_its_key(write, meters, fault):
    with pytest.raises(UserError, match=fault):
        plans.load(write(meters))


def test_an_absent_meter_or_node_starts_nothing(home, write, tmp_path):
    home.add_node("sensor", {"lab": True})
    for node in ("sensor", "attic"):
        plan = write(f'{node} = {{meter = "tc66", port = "{tmp_path}/absent"}}')
        with pytest.raises(UserError, match=f"^meters.{node}: "):
            experiment.run(plan, home=home.folder)
    assert not home.store_file.exists()


@pytest.mark.slow
def test_delays_are_logged_when_the_meter_vanishes(home, stack, write, tmp_path, capsys):
    home.settings_file.write_text(fixed_ports())
    home.add_node("sensor", {"lab": True, "interval_s": 0.2})
    meter = stack.enter_context(stand_in("tc66", tmp_path / "meter", volts=5.0, amps=0.1))
    plan = write(f'sensor = {{meter = "tc66", port = "{meter.port}"}}')
    running = stack.enter_context(Background(home, "experiment", "run", plan))
    eventually(lambda: stored(home, "SELECT 1 FROM bins"))
    meter.vanish()
    stack.enter_context(Background(home, "node", "run", "sensor", "--runtime", "cpython"))
    state = running.result()
    (node,) = state["nodes"]
    assert (node["done"], node["lost"], node["power"]["watts"]) == (4, 0, None)
    with database.reading(home.store_file) as db:
        assert db.execute("SELECT count(transport_us) FROM messages").fetchone()[0] >= 20
    with experiment.showing(plans.load(plan), as_json=False) as show:
        show(state)
    assert f"sensor's meter: {node['power']['fault']}" in capsys.readouterr().out
    query = "SELECT node, source, sum(joules) * 1e6 / sum(length_us) FROM recordings, bins"
    assert stored(home, query) == [("sensor", "meter", pytest.approx(0.5))]

    moved = stack.enter_context(stand_in("tc66", tmp_path / "moved"))
    plan = write(f'sensor = {{meter = "tc66", port = "{moved.port}"}}')
    assert run(home, "experiment", "run", plan).returncode == 0
    plan = write('sensor = {meter = "simulated"}')
    with pytest.raises(UserError, match=r"meters\.sensor\.meter: differs"):
        experiment.run(plan, home=home.folder)


def test_a_simulated_meter_is_marked_and_a_board_without_ntp_is_warned_of(home, write, caplog):
    home.add_node("sensor", {"lab": True, "interval_s": 0.1})
    plan = write('sensor = {meter = "simulated"}', "patience_s = 1" + PLAN)
    runner._warn_of_clocks(home, plans.load(plan), ["sensor"])
    keys = home.key_file("sensor")
    replace(keys, keys=(replace(keys.keys[0], holder="board"),)).save(home.key_path("sensor"))

    result = run(home, "experiment", "run", plan)
    assert result.stderr.count("ntp_server") == 1
    assert "sensor draws 0.075 W (simulated)" in result.stdout
    assert stored(home, "SELECT node, source FROM recordings") == [("sensor", "simulated")]

    runner._warn_of_clocks(
        home, plans.load(write("", PLAN.replace("classic", "plain"))), ["sensor"]
    )
    with home.settings_file.open("a") as file:
        file.write('\n[classic]\nntp_server = "127.0.0.1"\n')
    runner._warn_of_clocks(home, plans.load(write("")), ["sensor"])
    assert not caplog.records


@pytest.mark.parametrize(("saving", "idle_a"), [(True, 0.015), (False, 0.056)])
def test_the_simulated_meter_charges_its_own_nodes_messages(home, monkeypatch, saving, idle_a):
    clock = iter(range(0, 10**7, 500_001))
    monkeypatch.setattr(simulated, "wall_clock_us", lambda: next(clock))
    monkeypatch.setattr(simulated, "_READ_S", 0)
    database.open_for_writing(home.store_file).close()
    meter = simulated.SimulatedMeter(home.store_file, "sensor", saving)
    with closing(sqlite3.connect(home.store_file)) as db, db:
        for boot, node in enumerate(["sensor", "other"]):
            db.execute(
                "INSERT INTO boot_log (id, node, generation, boot, profile)"
                " VALUES (?, ?, 1, 1, '')",
                (boot, node),
            )
        db.executemany(
            "INSERT INTO message_log (run_id, setup_id, first_seq, readings, resend, payload_bytes,"
            " frame_bytes, envelope_bytes, boot_id, received_at, node_key_us, encrypt_us,"
            " round_us) VALUES (1, 1, 0, 1, 0, 0, 100, 10, ?, ?, ?, ?, ?)",
            [
                (0, 400_000, 300_000, 1000, 60_000_000),
                (1, 410_000, 900_000, 1000, 4000),
                (0, 420_000, None, None, None),
            ],
        )
    amps = np.concatenate([part.amps for _ in range(3) for part in meter.read()])
    # A key, two sealings and three exchanges. No wait counts, since it may be an outage.
    above_idle = (0.3 + 2 * 0.001 + 3 * 0.005) * (0.056 - idle_a) + 160e-6 * (0.170 - idle_a)
    assert (amps - idle_a).sum() * 0.01 == pytest.approx(above_idle)
