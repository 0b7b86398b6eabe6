"""The type of node.json is what the host writes and the node requires, and mypy enforces it."""

import subprocess
import sys
import typing

from sealmote.home.provisioning import node_file
from sealnode import settings
from sealnode.settings_types import NodeFile, RunChanges
from support import ROOT

FIELDS = typing.get_origin(NodeFile)
MISTAKES = """
from sealnode.settings_types import NodeFile, Settings
def use(written: NodeFile, held: Settings) -> None:
    written["interval_s"] = 10
    written["key"] = held["key"]
    held["backlog"] = "256"
    held["count"] = written["backlog"]
"""


def test_the_host_writes_the_required_keys_and_the_node_asks_for_no_others(home):
    home.add_node("attic", {})
    written = node_file(home, "attic", home.key_file("attic").keys[0])
    assert written.keys() == FIELDS.__required_keys__
    # A chip has no use for i2c_device, and older files lack i2c_address.
    assert written.keys() - set(settings._NEEDED.split()) == {"format", "i2c_device", "i2c_address"}
    assert RunChanges.__annotations__.items() <= typing.get_type_hints(FIELDS).items()


def test_mypy_finds_a_wrong_key_and_a_wrong_value(tmp_path):
    command = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file=",
        "--cache-dir",
        tmp_path,
        "-c",
        MISTAKES,
    ]
    done = subprocess.run(command, cwd=ROOT / "firmware", capture_output=True, text=True)
    faulty = [line.split(":")[1] for line in done.stdout.splitlines() if ": error: " in line]
    assert faulty == ["4", "5", "6"], done.stdout + done.stderr
