import collections
import re

import pytest

from sealmote.lab.experiment import plan as plans
from sealmote.support.errors import UserError
from support import ROOT
from support.commands import refusal, report

START = 'name = "x"\ncell_s = 10\n'


def load(tmp_path, text):
    (tmp_path / "plan.toml").write_text(text)
    return plans.load(str(tmp_path / "plan.toml"))


def test_the_papers_plan_has_its_twelve_cells_for_an_hour_each():
    paper = plans.load("paper")
    kinds = collections.Counter(cell[:4] for cell in set(paper.cells()))
    assert kinds == {
        ("classic", "http", "ephemeral", "x25519"): 4,
        ("classic", "http", "ephemeral", "p521"): 4,
        ("classic", "mqtt", "static", "x25519"): 4,
    }
    assert paper.blocks * paper.cell_s == 3600


def test_the_comparison_has_a_control_for_every_cell_and_fits_72_hours(home):
    cells = plans.load("compare").cells()
    controls = {(c.transport, c.payload_bytes) for c in cells if c.profile == "plain"}
    assert {(cell.transport, cell.payload_bytes) for cell in cells} == controls
    assert 71 < report(home, "experiment", "status", "compare")["seconds_left"] / 3600 <= 72


def test_each_block_has_every_cell_in_an_order_that_the_seed_fixes(tmp_path):
    page = (ROOT / "docs/experiments/running.md").read_text()
    example = re.search(r"```toml\n(.*?)```", page, re.S)[1]
    plan = load(tmp_path, example)
    order = list(plan.order(["a"]))
    blocks = [tuple(i for _, block, i in order if block == n) for n in range(1, 7)]
    assert all(sorted(block) == list(range(6)) for block in blocks)
    assert len(set(blocks)) > 3
    assert list(plan.order(["b", "a"]))[len(order) :] == order
    assert list(plan.model_copy(update={"seed": 8}).order(["a"])) != order


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (START, "matrix: missing"),
        (START + "[[matrix]]\nciphers = []", "did you mean cipher"),
        (START + "[[matrix]]\ncipher = []", "matrix.0.cipher"),
        (START + '[[matrix]]\ncipher = ["aes128", "des"]', "matrix.0.cipher.1: should be"),
        (START + "[[matrix]]\npayload_bytes = 2000", "matrix.0.payload_bytes"),
        (START + "[[matrix]]\ninterval_s = [true]", "interval_s: cannot be true"),
        (START + "[[matrix]]\ninterval_s = 60", "cell_s: is shorter"),
        (START + "[[matrix]]\ncpu_mhz = 100", "matrix.0.cpu_mhz"),
        (START + '[[matrix]]\nprofile = "classic"\npayload_bytes = 64', "classic needs 128"),
        (START + '[[matrix]]\nprofile = "classic"\nagreement = "ephemeral"', "always static"),
        (START + "blocks = 0\n[[matrix]]", "blocks"),
        (START + 'nodes = ["a", "a"]\n[[matrix]]', "nodes: names one twice"),
    ],
)
def test_a_bad_plan_names_its_key(tmp_path, text, words):
    with pytest.raises(UserError, match=words):
        load(tmp_path, text)


def test_a_plan_that_this_home_cannot_run_starts_nothing(home, tmp_path):
    home.add_node("attic", {})
    assert "no lab node" in refusal(home, "experiment", "run", "paper")
    load(tmp_path, START + 'nodes = "attic"\n[matrix]')
    assert "attic is not a lab node" in refusal(home, "experiment", "run", tmp_path / "plan.toml")
    assert not home.store_file.exists()
