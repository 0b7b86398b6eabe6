"""The first release's node delivers to this observer."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from support.commands import exported

NODE = Path(__file__).with_name("node.zip")
START = "import sealnode.start as start; assert 'node.zip' in start.__file__; start.main()"


@pytest.mark.parametrize(
    "choices",
    [
        {},
        {"transport": "http", "agreement": "ephemeral", "curve": "p521", "cipher": "aes256"},
        {"deep_sleep": True},
        {"lab": True, "profile": "plain"},
    ],
)
def test_its_readings_are_stored(home, serve, choices):
    home.add_node("attic", choices)
    folder, _ = launch.prepare(home, "attic", Runtime.CPYTHON, launch.Limits(0.05, count=5))
    environment = os.environ | {"PYTHONPATH": str(NODE)}
    for _ in "a first start", "a second":
        printed = subprocess.check_output(
            [sys.executable, "-c", START], cwd=folder, env=environment
        )
        assert json.loads(printed.splitlines()[-1])["held"] == 0
    assert [(int(row["boot"]), int(row["seq"])) for row in exported(home)] == [
        (boot, seq) for boot in (1, 2) for seq in range(5)
    ]
