"""What the pages and examples/ tell a reader to type. Every command is parsed, and some are run."""

import csv
import json
import os
import re
import shlex
import subprocess
import sys
import tomllib

import pytest
import typer

from docs.manual import examples, first_example
from sealmote.cli.commands import load
from sealmote.home.folder import Home
from sealmote.home.settings import Secrets, Settings
from sealmote.lab.experiment.plan import Plan
from sealmote.support import checked_toml
from support import MICROPYTHON, ROOT
from support.commands import SEALMOTE, output, report, reserved_port
from support.home_assistant import deliver
from support.wired import WiredObserver

EXAMPLES = ROOT / "examples"


def page_of(example):
    return example.page


def commands():
    for example in examples("sh"):
        for words in re.findall(r"(?m)(?:^|bin/)sealmote ([^|&>#\n]+)", example.text):
            yield re.sub(r"\$\(.*?\)", "x", words.strip())


@pytest.mark.parametrize("words", sorted(set(commands())))
def test_a_command_has_the_options_shown(words):
    command, rest = typer.main.get_command(load()), shlex.split(words)
    context = command.make_context("sealmote", [], resilient_parsing=True)
    while hasattr(command, "get_command"):
        command = command.get_command(context, rest.pop(0))
    assert command.make_context("sealmote", rest).args == []


@pytest.mark.parametrize("example", examples("toml"), ids=page_of)
def test_settings_and_plans_are_accepted(example):
    given = tomllib.loads(example.text)
    if "meters" in given:  # it is to be added to a plan
        given |= tomllib.loads(first_example(example.page, "toml"))
    kind = (
        Plan if "matrix" in given else Secrets if example.text.startswith("# secrets") else Settings
    )
    assert checked_toml.check(kind, given, example.page).model_fields_set == set(given)


@pytest.mark.parametrize("example", examples("python"), ids=page_of)
def test_python_runs(example, tmp_path):
    (tmp_path / "meter.jsonl").write_text(json.dumps({"at": 0, "opened": "km003c"}) + "\n")
    python = MICROPYTHON if "import lwcrypto" in example.text else sys.executable
    with WiredObserver(Home.create(tmp_path)) as observer:
        deliver(observer, observer.enrol("attic"))
    path = {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])}
    command = [python, "-c", example.text]
    ran = subprocess.run(command, cwd=tmp_path, env=os.environ | path, capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")


@pytest.fixture
def shell(tmp_path):
    """Runs a script whose new homes have ports of their own, and ends what it leaves running."""
    ports = f"s/= 8266/= {reserved_port()}/; s/= 1883/= {reserved_port()}/"
    (wrapper := tmp_path / "bin/sealmote").parent.mkdir()
    wrapper.write_text(
        f'#!/bin/sh\n[ "$1" = init ] || exec {shlex.join(SEALMOTE)} "$@"\n'
        f'{shlex.join(SEALMOTE)} "$@" && sed -i "{ports}" "$3/sealmote.toml"\n'
    )
    wrapper.chmod(0o755)

    def run(script):
        path = {"PATH": f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}"}
        script = f"trap 'jobs -p | xargs -r kill; wait' EXIT\n{script}"
        command = ["bash", "-ec", script]
        return subprocess.check_output(command, cwd=tmp_path, env=os.environ | path, text=True)

    return run


def test_the_first_home_stores_five_readings(shell):
    printed = shell(first_example("docs/home/running.md", "sh") + "wait\n")
    rows = csv.DictReader(printed[printed.index("node,generation") :].splitlines())
    assert [(row["node"], row["seq"]) for row in rows] == [("attic", str(n)) for n in range(5)]


def test_another_node_finds_its_key_where_the_protocol_says(shell, tmp_path):
    script = first_example("docs/reference/protocol.md", "sh")
    shell(f"sealmote init --home home && cd home\n{script}")
    (carried,) = json.loads((tmp_path / "home/shed-files/keys/shed.json").read_text())["keys"]
    (known,) = Home(tmp_path / "home").key_file("shed").keys
    assert bytes.fromhex(carried["key"]) == known.secret


def test_the_flat_runs_and_a_script_reads_its_export(tmp_path):
    home = Home(tmp_path / "flat")
    ran = report(home, "demo", EXAMPLES / "flat.toml", "--seconds", 1, "--runtime", "cpython")
    assert ran["stored"] == ran["taken"]
    script = [sys.executable, EXAMPLES / "daily_range.py"]
    printed = subprocess.check_output(script, input=output(home, "export"), text=True)
    rooms = re.findall(r"(?m)^\d{4}-\d\d-\d\d (\w+): \d+\.\d to \d+\.\d C$", printed)
    assert set(rooms) == {"kitchen", "study", "balcony"}


def test_the_plan_of_curves_takes_an_hour(home):
    home.add_node("sensor", {"lab": True})
    assert report(home, "experiment", "status", EXAMPLES / "curves.toml")["seconds_left"] == 3600


@pytest.mark.parametrize("python", [sys.executable, MICROPYTHON], ids=["cpython", "micropython"])
def test_a_sealed_message_opens(python):
    printed = subprocess.check_output([python, EXAMPLES / "seal_a_message.py"], text=True)
    assert printed == "the door is open\n"
