"""The command, with real nodes and a real broker."""

import os
import signal

import pytest

from sealmote.lab.experiment import plan as plans
from sealmote.lab.experiment.runner import status
from sealmote.lab.report.analysis import analyse
from support.commands import (
    Background,
    eventually,
    exported,
    fixed_ports,
    is_listening,
    refusal,
    report,
    reserved_port,
    run,
)

PLAN = """
name = "short"
blocks = 2
cell_s = 1
warmup_s = 0.2
[[matrix]]
profile = ["sealed", "plain"]
transport = ["mqtt", "http"]
interval_s = 0.2
"""


@pytest.mark.slow
def test_a_killed_run_resumes_and_a_changed_plan_is_refused(home, stack, tmp_path):
    file, port = tmp_path / "plan.toml", reserved_port()
    file.write_text(PLAN)
    plan = plans.load(str(file))
    home.settings_file.write_text(fixed_ports(port))
    home.add_node("sensor", {"lab": True, "interval_s": 0.5})
    first = stack.enter_context(Background(home, "experiment", "run", file))
    stack.enter_context(Background(home, "node", "run", "sensor", "--runtime", "esp8266"))
    eventually(lambda: any(node["done"] >= 5 for node in status(home, plan)["nodes"]))
    os.kill(first.process.pid, signal.SIGKILL)
    eventually(lambda: not is_listening(port))
    before = report(home, "experiment", "status", file)
    assert (before["finished"], before["nodes"][0]["block"]) == (False, 2)

    (node,) = report(home, "experiment", "run", file)["nodes"]
    assert (node["done"], node["trials"], node["lost"]) == (8, 8, 0)
    assert 1 <= node["interrupted"] <= 4
    rows = [row for row in exported(home) if row["trial"]]
    assert len({row["trial"] for row in rows if row["block"] == "1"}) == 4
    assert len({row["trial"] for row in rows if row["analysed"] == "1"}) == 8

    file.write_text(PLAN.replace("cell_s = 1", "cell_s = 2"))
    for command in ("run", "status"):
        assert "cell_s: differs" in refusal(home, "experiment", command, file)


def test_a_silent_node_is_named(home, tmp_path):
    (tmp_path / "plan.toml").write_text("patience_s = 1" + PLAN)
    home.add_node("sensor", {"lab": True, "interval_s": 0.1})
    result = run(home, "experiment", "run", tmp_path / "plan.toml")
    assert result.returncode == 1
    assert "no word from sensor" in result.stderr


@pytest.mark.slow
def test_the_timed_board_follows_a_plans_clock_and_a_plan_of_refusals_fails(home, stack, tmp_path):
    file = tmp_path / "plan.toml"
    plan = 'name = "%s"\nblocks = 1\ncell_s = 1\n[[matrix]]\ninterval_s = 0.2\ncpu_mhz = %s\n'
    home.settings_file.write_text(fixed_ports(reserved_port()))
    home.add_node("sensor", {"lab": True, "interval_s": 0.5})
    file.write_text(plan % ("clocks", [80, 160]))
    first = stack.enter_context(Background(home, "experiment", "run", file))
    stack.enter_context(Background(home, "node", "run", "sensor", "--runtime", "esp8266-timed"))
    assert first.process.wait(60) == 0
    slow, fast = analyse(home.store_file).cells
    assert {"modelled", "simulated"} <= set(slow.marks)
    assert (slow.about["cpu_mhz"], fast.about["cpu_mhz"]) == (80, 160)
    assert 1.8 < slow.mean_us("node_key") / fast.mean_us("node_key") < 2

    file.write_text(plan % ("too-fast", 240))
    result = run(home, "experiment", "run", file)
    assert result.returncode == 1
    assert "all refused" in result.stdout
    assert "every cell was refused" in result.stderr
