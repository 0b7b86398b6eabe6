"""Installed outside the checkout, with no compiler and no Mosquitto in reach."""

import json
import os
import subprocess

import pytest

from support.installed import install


@pytest.mark.parametrize(
    ("source", "topology"),
    [("wheel", "home"), pytest.param("git", "paper", marks=pytest.mark.slow)],
)
def test_an_install_runs_the_demo(tmp_path, source, topology):
    programs = install(tmp_path, source)
    env = {"PATH": str(programs), "SEALMOTE_MOSQUITTO": "", "HOME": os.fspath(tmp_path)}
    demo = [programs / "sealmote", "demo", topology, "--seconds", "2", "--json"]
    summary = json.loads(subprocess.check_output(demo, cwd=tmp_path, env=env))
    assert summary["broker"].startswith("amqtt")
    assert summary["stored"] == summary["taken"] >= len(summary["nodes"])
    assert {node["backend"] for node in summary["nodes"]} == {"openssl"}
