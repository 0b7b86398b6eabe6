"""How a command starts and ends, what it loads, and how it reads its words."""

import os
import shlex
import signal
import subprocess
import sys

import pytest

from sealmote.cli.commands import in_order
from sealmote.home.folder import Home
from support.commands import Serve, command, output, report, run
from support.wired import WiredObserver

_CTRL_C_AT_IMPORT = """
import sys
from signal import SIGINT, raise_signal
sys.addaudithook(
    lambda event, args: (event, *args[:1]) == ("import", {!r}) and raise_signal(SIGINT)
)
from sealmote.cli import main
main()
"""
_LISTING_MODULES = """
import atexit, sys
atexit.register(lambda: print("loaded:", *sys.modules, file=sys.stderr))
from sealmote.cli import main
main()
"""
_WITHOUT_EXTRAS = """
import sys
extras = "esptool mpremote mpy_cross elftools serial usb tc66_serial pyarrow jinja2 matplotlib"
sys.modules.update(dict.fromkeys([*extras.split(), "scipy"]))
from sealmote.cli import commands
commands.load()
"""


def test_every_command_loads_without_the_extras():
    subprocess.run([sys.executable, "-c", _WITHOUT_EXTRAS], check=True)


def modules_in(log):
    return set(log.rpartition("loaded:")[2].split())


@pytest.mark.parametrize(
    ("words", "needed"),
    [
        (["serve"], "sealmote.observer.core"),
        (["flash", "attic", "--dry-run", "--port", "loop://"], "sealmote.nodes.flash.flow"),
        (["export"], "sealmote.outputs.export"),
    ],
)
def test_a_home_with_no_lab_node_loads_nothing_of_the_lab(home, monkeypatch, words, needed):
    home.add_node("attic", {})
    monkeypatch.setattr("support.commands.SEALMOTE", [sys.executable, "-c", _LISTING_MODULES])
    if words == ["serve"]:
        with Serve(home) as serve:
            output(home, "node", "run", "attic", "--count", 1)
            log = serve.stop()
    else:
        with home.settings_file.open("a") as settings:
            settings.write('[network]\naddress = "127.0.0.1"\n')
        result = run(home, *words)
        assert result.returncode == 0, result.stderr
        log = result.stderr
    assert needed in modules_in(log)
    assert not [name for name in modules_in(log) if name.startswith("sealmote.lab")]


@pytest.mark.parametrize("module", ["typer", "pydantic"])
def test_ctrl_c_during_start_up_is_quiet(home, module):
    words = [sys.executable, "-c", _CTRL_C_AT_IMPORT.format(module), "node", "list"]
    result = subprocess.run(words, cwd=home.folder, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (128 + signal.SIGINT, "")


@pytest.fixture
def attic(home):
    with WiredObserver(home) as observer:
        node = observer.enrol("attic")
        node.take()
        observer.settle(node)


def test_an_ascii_terminal_gets_its_table(home, attic):
    assert "21.00" in output(home, "node", "list", env=os.environ | {"PYTHONIOENCODING": "ascii"})


@pytest.mark.parametrize(
    ("redirection", "status", "lines"), [(">&-", 0, 0), ("<&- 2>&-", 0, 0), (">/dev/full", 1, 1)]
)
def test_a_closed_or_full_stream_gives_no_traceback(home, attic, redirection, status, lines):
    line = f"{shlex.join(command(home, 'export'))} {redirection}"
    result = subprocess.run(line, shell=True, capture_output=True, text=True)
    assert (result.returncode, len(result.stderr.splitlines())) == (status, lines)


@pytest.mark.parametrize("words", ["export", "node list", "node list --json"])
def test_a_reader_that_has_had_enough_is_no_failure(home, attic, words):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "w") as pipe:
        result = subprocess.run(command(home, *words.split()), stdout=pipe, stderr=subprocess.PIPE)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("--home x node list", "node list --home x"),
        ("node --home=x --json add a", "node add --home=x --json a"),
        ("--home node export -o f", "export --home node -o f"),
        ("node add power --home x", "node add power --home x"),
        ("--home x --help", "--help"),
        ("--home x node -h", "node -h"),
    ],
)
def test_shared_options_may_come_before_the_command(typed, meant):
    assert in_order(typed.split()) == meant.split()


def test_a_hint_can_be_pasted_and_h_gives_help(tmp_path):
    home = Home(tmp_path / "my home")
    hint = output(None, "--home", home.folder, "init").partition("Next: sealmote ")[2]
    words = shlex.split(hint.replace("NAME", "attic"))
    assert report(None, *words, "--deep-sleep")["deep_sleep"]
    assert home.node("attic").deep_sleep
    assert "--deep-sleep" in output(None, "node", "add", "-h")
