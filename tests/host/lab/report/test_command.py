"""`sealmote report`. Drawing is slow, so only one test writes the page."""

import json
import sys
from contextlib import closing

import pytest

from host.lab.report import synthetic
from sealmote.cli.report import report
from sealmote.lab.report import page, terminal
from sealmote.lab.report.analysis import analyse
from sealmote.store import database
from sealmote.support.errors import UserError
from support.commands import output
from support.wired import WiredObserver


@pytest.fixture
def printed(home, capsys, monkeypatch):
    monkeypatch.setattr(page, "write", lambda results, folder: folder / "index.html")

    def run(experiment=None, as_json=False):
        report(experiment and [experiment], [home.folder], as_json=as_json)
        return capsys.readouterr().out

    return run


def test_an_empty_home_gets_a_page_and_no_store(home):
    *summary, path = output(home, "report").splitlines()
    assert summary[0] == "No experiment: 0 messages, by node and setup."
    assert path == str(home.folder.resolve() / "report" / "index.html")
    assert "<html" in (home.folder / "report" / "index.html").read_text()
    assert not home.store_file.exists()


def test_the_summary_is_ranked_marked_and_80_columns_wide(home, printed):
    synthetic.fill(home.store_file, blocks=3, messages=6)
    *lines, _ = printed().splitlines()
    assert max(map(len, lines)) <= 80
    attic = lines[lines.index("attic (emulated, simulated sensor)") : lines.index("porch")]
    rows = [line for line in attic if line.startswith(("plain", "sealed", "classic"))]
    assert len(rows) == len(synthetic.CELLS)
    assert ["p521" in row and row.endswith("*") for row in rows] == [False] * 17 + [True] * 4
    assert "rests on NTP" in " ".join(attic)
    assert "(trials interrupted: 2, observer runs killed: 1)" in lines[-1]


def test_the_longest_settings_fit_too(home):
    longest = synthetic.Cell("classic", "http", "ephemeral", "x25519", "chacha20", 1024, 60000, 160)
    cells = [synthetic.Cell("plain", "http"), longest]
    synthetic.fill(home.store_file, cells=cells, blocks=2, messages=4)
    summary = terminal.summary(analyse(home.store_file))
    assert "classic http ephemeral x25519 chacha20 1024B 60000ms 160MHz" in summary
    assert max(map(len, summary.splitlines())) <= 80


def test_json_is_strict_and_lists_the_cells(home, printed):
    synthetic.fill(home.store_file, blocks=1, messages=3)
    found = json.loads(printed("lab", as_json=True), parse_constant=pytest.fail)
    assert len(found["cells"]) == 2 * len(synthetic.CELLS)
    assert found["cells"][0]["delays"]["encrypt"] is None
    assert found["page"].endswith("index.html")


def test_a_home_with_no_experiment_is_grouped_by_node_and_setup(home, printed):
    with WiredObserver(home) as observer:
        for name, readings in (("cellar", 3), ("attic", 5)):
            node = observer.enrol(name)
            for _ in range(readings):
                node.take()
                observer.settle(node)
    with closing(database.open_for_writing(home.store_file)) as db:
        db.execute("UPDATE boot_log SET stored = stored - 1 WHERE node = 'attic'")
    found = json.loads(printed(as_json=True))
    counts = [(c["node"], c["readings"], c["loss"], c["control"]) for c in found["cells"]]
    assert counts == [("attic", 5, 0.2, None), ("cellar", 3, 0, None)]
    assert "20.00%" in printed()


def test_an_unknown_experiment_is_refused_with_the_choices(home, printed):
    with pytest.raises(UserError, match="no experiment named 'labs'; it has run none"):
        printed("labs")
    synthetic.fill(home.store_file, blocks=1, messages=3)
    with pytest.raises(UserError, match="choose from lab"):
        printed("labs")


def test_a_missing_extra_is_named(printed, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(UserError, match=r"pip install '\.\[report\]'"):
        printed()
