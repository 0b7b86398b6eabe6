"""A node that cannot go on says why in one line, and does not start again by itself."""

import errno
import json
import subprocess

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealnode import Stop, counters
from support.commands import run
from support.wired import PoorBoard

MAIN = "\nfrom sealnode.start import main; main()"
FILL = """
for size in 4096, 64, 0:
    try:
        for number in range(10_000):
            with open("%d-%d" % (size, number), "wb") as file:
                for _ in range(16 * (size > 64) or 1):
                    file.write(bytes(size))
    except OSError:
        pass
"""


def printed(home, runtime, damage, changes={}):  # noqa: B006
    home.add_node("attic", {})
    folder, command = launch.prepare(home, "attic", runtime, launch.Limits(), changes)
    result = subprocess.run(
        [*command, "-c", damage + MAIN], cwd=folder, capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    return (result.stdout + result.stderr).splitlines()


@pytest.mark.parametrize("runtime", [Runtime.CPYTHON, Runtime.ESP8266])
@pytest.mark.parametrize(
    ("file", "content", "step"),
    [
        ("counters-1.json", b"{", "give the node a new key"),
        ("node.json", b"", "flash the node again"),
        ("node.json", b"\xff\xfe[", "flash the node again"),
        ("node.json", b"[]", "flash the node again"),
        ("node.json", json.dumps({"format": 1, "key": "", "seed": ""}).encode(), "damaged"),
        ("node.json", b'{"format": 2}', "newer Sealmote"),
    ],
)
def test_a_damaged_file_is_named(home, runtime, file, content, step):
    (line,) = printed(home, runtime, f"with open({file!r}, 'wb') as f: f.write({content!r})")
    assert line.startswith(f"stopped: {file} ")
    assert step in line


def test_code_that_the_board_was_not_given_stops_the_node(home):
    lacking = "import sys; sys.modules['sealnode.simulation.chip'] = None"
    (line,) = printed(home, Runtime.CPYTHON, lacking)
    assert line.startswith("stopped: ")
    assert "sealnode.simulation.chip" in line
    assert line.endswith(": flash the node again")


def test_settings_that_no_restart_can_mend_stop_the_node(home):
    lines = printed(home, Runtime.ESP8266, "", {"profile": "plain"})
    assert lines == ["stopped: only a lab node may send readings unsealed"]


def test_a_full_filesystem_is_named(home):
    lines = printed(home, Runtime.ESP8266, FILL)
    assert lines == ["stopped: the node's filesystem is full: delete some files from it"]


@pytest.mark.parametrize("number", [errno.ENOSPC, 36])
def test_a_filesystem_that_fills_later_is_waited_for_and_no_number_repeats(number):
    def full(name, content):
        raise OSError(number, "")

    board = PoorBoard()
    numbers = counters.Counters(board, 1)
    used = [numbers.next_session() for _ in range(4096)]
    board.save = full
    with pytest.raises(OSError, match="filesystem is full"):
        numbers.next_session()
    with pytest.raises(Stop, match="filesystem is full"):
        counters.Counters(board, 1)
    del board.save
    assert numbers.next_session() == max(used) + 1


def test_node_run_ends_with_the_nodes_reason(home):
    home.add_node("attic", {})
    folder, _ = launch.prepare(home, "attic", Runtime.CPYTHON, launch.Limits())
    (folder / "counters-1.json").write_text("")
    assert run(home, "node", "run", "attic").stderr.splitlines()[-1] == (
        "error: attic stopped: counters-1.json is missing or damaged: give the node a new key"
    )


def test_an_esp32_does_not_run_main_py_again(home):
    home.add_node("attic", {})
    folder, command = launch.prepare(home, "attic", Runtime.ESP32, launch.Limits())
    (folder / "node.json").write_text("")
    (folder / "main.py").write_text(MAIN)
    shown = subprocess.check_output(
        [*command, "--put", "main.py"], cwd=folder, input="", text=True, timeout=60
    )
    assert shown.count("stopped: node.json is missing or damaged") == 1
    assert ">>>" in shown
