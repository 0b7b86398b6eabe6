"""Kinds of device side by side, several experiments in one report, and bundles."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from host.lab.report import synthetic
from host.lab.report.synthetic import Cell
from sealmote.cli.report import report
from sealmote.home.folder import Home
from sealmote.lab.experiment import plan as plans
from sealmote.lab.report import devices, models, page
from sealmote.lab.report.analysis import analyse
from sealmote.lab.report.bundle import make_bundle
from sealmote.support.errors import UserError

CELLS = [
    Cell("plain", "mqtt"),
    Cell("sealed", "mqtt", "ephemeral", "x25519", "chacha20"),
    Cell("sealed", "mqtt", "ephemeral", "p521", "aes128"),
]
KINDS = {"esp8266": 80, "esp32c3": 160, "esp32": 240}
SMALL = {"cells": CELLS, "blocks": 3, "messages": 8, "gaps": False}


def board(machine, **more):
    return {"machine": machine, "cpu_mhz": KINDS[machine], "runtime": "hardware", **more}


@pytest.fixture
def reported(capsys, monkeypatch):
    monkeypatch.setattr(page, "write", lambda results, folder: folder)

    def run(*homes, **options):
        report(home=[home.folder for home in homes], as_json=True, **options)
        return json.loads(capsys.readouterr().out)

    return run


def test_known_differences_between_three_kinds_come_back_within_the_intervals(tmp_path):
    """Each board is up to some percent off its kind. A 95% interval should miss one time in 20."""
    chance, hits, widths = random.Random(1), [], []
    for seed in range(20):
        nodes = {
            f"{machine}-{n}": board(machine, slowness=chance.gauss(1, 0.02))
            for machine in KINDS
            for n in range(4)
        }
        home = synthetic.home(
            tmp_path / str(seed), nodes=nodes, seed=seed, **SMALL | {"cells": CELLS[1:2]}
        )
        found = [
            p for p in devices.compare(analyse(home.store_file).cells) if p.measure == "node_key"
        ]
        assert [(p.device, p.over, p.count) for p in found] == [
            (f"{machine.upper()} at {mhz} MHz", "boards", 4) for machine, mhz in KINDS.items()
        ]
        for pooled, mhz in zip(found, KINDS.values(), strict=True):
            true_us = 420_000 * 80 / mhz
            hits.append(pooled.low < true_us < pooled.high)
            widths.append((pooled.high - pooled.low) / true_us)
            if difference := pooled.difference:
                assert (pooled.against, difference.is_clear) == (found[0].device, True)
                hits.append(difference.low < true_us - 420_000 < difference.high)
    assert len(hits) == 100
    assert sum(hits) >= 89
    assert max(widths) < 0.2


def test_other_software_or_a_model_is_another_kind_and_silence_is_unknown(tmp_path):
    nodes = {
        "a": board("esp8266", python="1.25"),
        "b": board("esp8266", python="1.26"),
        "c": board("esp8266", runtime="modelled"),
        "d": {},
    }
    cells = analyse(synthetic.home(tmp_path / "home", nodes=nodes, **SMALL).store_file).cells
    assert [cell.marks for cell in cells[::3]] == [[], [], ["modelled"], ["unknown"]]
    a, b, c, d = devices.names(cells)[::3]
    assert ("1.25" in a, "1.26" in b) == (True, True)
    assert (c, d) == ("ESP8266 at 80 MHz (modelled)", "d (unknown)")


def test_the_shipped_plan_of_clocks_and_payloads_determines_every_term(tmp_path):
    cells = [Cell(*cell[:8]) for cell in plans.load("models").cells()]
    nodes = {"a": board("esp8266", runtime="modelled")}
    home = synthetic.home(tmp_path / "home", nodes=nodes, **SMALL | {"cells": cells})
    fits = models.fit_run(analyse(home.store_file).cells)
    assert [fit.model for fit in fits] == list(models.MODELS)
    assert all(None not in fit.coefficients.values() and not fit.note for fit in fits)


def test_homes_pool_their_boards_but_one_board_counts_once(tmp_path, reported):
    nodes = {"sensor": board("esp32")}
    north, south = (synthetic.home(tmp_path / n, nodes=nodes, **SMALL) for n in ("north", "south"))
    synthetic.fill(north.store_file, name="again", nodes=nodes, **SMALL)

    both = reported(north, experiment=["lab", "again"])
    assert {cell["node"] for cell in both["cells"]} == {"sensor in lab", "sensor in again"}
    assert {(each["over"], each["count"]) for each in both["devices"]} == {("blocks", 6)}

    with pytest.raises(UserError, match="add --output"):
        reported(north, south)
    apart = reported(north, south, experiment=["lab"], output=tmp_path / "out")
    assert {cell["node"] for cell in apart["cells"]} == {"north/sensor", "south/sensor"}
    assert {(each["over"], each["count"]) for each in apart["devices"]} == {("boards", 2)}
    assert apart["page"] == str(tmp_path / "out")
    with pytest.raises(UserError, match="south has none of those"):
        reported(north, south, experiment=["again"], output=tmp_path / "out")


def test_filters_choose_nodes_and_cells_and_keep_the_control(tmp_path, reported):
    home = synthetic.home(tmp_path / "home", **SMALL)
    cells = reported(home, node=["porch"], cell=["Curve = P521", "interval_s=1"])["cells"]
    assert [(c["node"], c["curve"]) for c in cells] == [("porch", None), ("porch", "p521")]
    assert cells[1]["delays"]["total"]["difference_us"]["blocks"] == 3
    for options, message in [
        ({"node": ["shed"]}, "shed has no cell"),
        ({"cell": ["cipher=aes129"]}, "no chosen cell has cipher = aes129"),
        ({"cell": ["colour=red"]}, "--cell takes SETTING=VALUE"),
    ]:
        with pytest.raises(UserError, match=message):
            reported(home, **options)


def test_a_log_of_another_experiment_is_not_blamed_on_its_clock(tmp_path, reported):
    home = synthetic.home(tmp_path / "home", **SMALL)
    synthetic.fill(home.store_file, name="second", **SMALL)
    synthetic.record(home.power_file, [(1, 20, 0.4)], source="import")
    assert reported(home)["left_out"] == []
    synthetic.record(home.power_file, [(-900, -800, 0.4)], source="import")
    assert [each["recording"] for each in reported(home)["left_out"]] == [2]


def test_a_bundle_gives_the_homes_figures_and_holds_nothing_private(tmp_path, reported):
    private = {"private-node": board("esp32")}
    home = synthetic.home(tmp_path / "home", name="private-run", nodes=private, **SMALL)
    nodes = {"porch": board("esp32", server="private-host:1883"), "attic": board("esp8266")}
    synthetic.fill(home.store_file, nodes=nodes, **SMALL | {"gaps": True})
    synthetic.record(home.power_file, [(0, 150, 0.4), (160, 700, 0.5)])
    home.add_node("porch", {})
    home.secrets_file.write_text('wifi_password = "private-word"\n')
    with closing(sqlite3.connect(home.store_file)) as db, db:
        db.execute("UPDATE boot_log SET key_id = 'private-id'")

    folder = tmp_path / "published"
    contents = make_bundle(home, None, folder)
    assert sorted(path.name for path in folder.iterdir()) == sorted(
        [
            home.store_file.name,
            "power.sqlite",
            "sealmote.toml",
            "bundle.json",
            "messages.csv",
            "plan.toml",
            "power.csv",
        ]
    )
    assert not [path.name for path in folder.iterdir() if b"private" in path.read_bytes()]
    assert (
        contents["messages"] == len((folder / "messages.csv").read_text().splitlines()) - 1 == 160
    )
    assert (contents["seed"], contents["power_bins"] > 0) == (1, True)

    ours, theirs = reported(home), reported(Home.open(folder))
    for cell in ours["cells"]:
        cell["about"].pop("server", None)
    assert any(cell["power"] for cell in ours["cells"])
    assert ours | {"page": ""} == theirs | {"page": ""}
    with pytest.raises(UserError, match="is there already"):
        make_bundle(home, None, folder)
