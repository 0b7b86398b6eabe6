"""`node update` and `node rename`, through a real broker, as a maker runs them."""

import json
import os
import subprocess
import sys

import pytest
from benchmarks.servers import MosquittoServer

from sealmote.home.folder import Home
from sealmote.home.overview import overview
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealmote.nodes.node_process import START
from sealmote.support import checked_toml
from support import ROOT
from support.commands import (
    Background,
    Serve,
    eventually,
    exported,
    fixed_ports,
    output,
    refusal,
    report,
    run,
)
from support.mosquitto import password_setting
from support.workbench import edit


@pytest.fixture
def home(tmp_path):
    return Home.create(tmp_path / "home", fixed_ports())


def listed(home, name="porch"):
    return next(node for node in overview(home)["nodes"] if node["node"] == name)


def write_app(home, body):
    (home.folder / "porch.py").write_text(f"def setup(node):\n    {body}\nimport time\n")


@pytest.fixture
def start(home, stack):
    def start(name="porch", runtime="cpython", where=home, **choices):
        if name not in home.settings().nodes:
            home.add_node(name, {"interval_s": 0.3} | choices)
        stored = listed(home, name)["stored"]
        node = stack.enter_context(Background(where, "node", "run", name, "--runtime", runtime))
        eventually(lambda: listed(home, name)["stored"] > stored)
        return node

    return start


@pytest.mark.parametrize(
    ("runtime", "transport"),
    [("cpython", "mqtt"), ("micropython", "http"), ("esp8266", "mqtt"), ("esp32", "mqtt")],
)
def test_settings_an_app_and_a_key_arrive(home, serve, start, runtime, transport):
    start(runtime=runtime, transport=transport)
    write_app(home, "node.sensor('v', lambda: 7)")
    edit(home, "nodes", "porch", interval_s=0.2, app="porch.py")
    assert listed(home)["update"]["state"] == "outdated"
    said = output(home, "node", "update", "porch", "--new-key", "--wait")
    for line in "- interval_s: 0.3 -> 0.2", "- its app", "- a new key", "porch: current":
        assert line in said.splitlines()
    assert [key.generation for key in home.key_file("porch").keys] == [2]
    eventually(lambda: listed(home)["values"] == {"v": 7})
    assert listed(home)["lost"] == 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("while True: pass", "porch.py, line 2: setup: it blocked"),
        (
            "while True:\n        try: time.sleep(99)\n        except BaseException: pass",
            None,
        ),
    ],
    ids=["interrupted", "killed"],
)
@pytest.mark.slow
def test_an_endless_loop_goes_back(home, serve, start, body, cause):
    start(runtime="esp8266", trial_s=1 if cause is None else 60)
    write_app(home, body)
    edit(home, "nodes", "porch", app="porch.py")
    result = run(home, "node", "update", "porch", "--wait")
    assert result.returncode == 1
    assert (cause or "it hung") in result.stderr
    stored = listed(home)["stored"]
    eventually(lambda: listed(home)["stored"] > stored)
    assert "porch: gone back from its update" in output(home, "node", "list")


def test_a_wrong_password_goes_back(home, stack, start, tmp_path):
    broker = stack.enter_context(MosquittoServer())
    port, passwords = broker.port, {"host": "for the host", "node": "for the node"}
    broker.settings = f"listener {port} 127.0.0.1\n" + password_setting(tmp_path, passwords)
    broker.start()
    edit(home, "broker", host="127.0.0.1", port=port, username="host", node_username="node")
    secrets = 'broker_password = "for the host"\nnode_broker_password = "{}"\n'.format
    home.secrets_file.write_text(secrets("for the node"))
    stack.enter_context(Serve(home))
    start(runtime="esp8266", trial_s=2)
    home.secrets_file.write_text(secrets("mistyped"))
    result = run(home, "node", "update", "porch", "--wait")
    assert "the broker refused the node" in result.stderr
    assert "- the broker's password" in result.stdout
    assert "mistyped" not in result.stdout + result.stderr
    assert not any(b"mistyped" in path.read_bytes() for path in home.updates.folder.iterdir())


def test_all_stops_at_the_first_that_goes_back(home, serve, start):
    write_app(home, "node.sensor('v', lambda: 1)")
    for name in "porch", "shed":
        start(name, app="porch.py")
    write_app(home, "1 / 0")
    result = run(home, "node", "update", "--all")
    assert result.returncode == 1
    assert "ZeroDivisionError" in result.stderr
    assert sorted(n["update"]["state"] for n in overview(home)["nodes"]) == [
        "gone back",
        "outdated",
    ]
    write_app(home, "node.sensor('v', lambda: 2)")
    nodes = report(home, "node", "update", "--all", "--wait")["nodes"]
    assert [node["state"] for node in nodes] == ["current", "current"]


def test_an_exported_node_keeps_its_update_and_one_waits_for_it(home, stack, start, tmp_path):
    home.add_node("porch", {"interval_s": 0.3, "bus": "simulated"})
    output(home, "node", "export", "porch", tmp_path / "pi", "--address", "127.0.0.1")
    assert listed(home)["update"]["state"] == "current"
    edit(home, "nodes", "porch", cipher="aes256")
    assert report(home, "node", "update", "porch", "--new-key")["nodes"][0]["state"] == "waiting"
    stack.enter_context(Serve(home))
    pi = Home(tmp_path / "pi")
    node = start(where=pi)
    eventually(lambda: listed(home)["update"]["state"] == "current")
    node.stop()
    start(where=pi)
    assert (exported(home)[-1]["cipher"], exported(home)[-1]["generation"]) == ("aes256", "2")
    assert "from the observer's home" in refusal(pi, "node", "update", "porch")


def test_a_renamed_node_takes_its_history_along(home, serve, start):
    home.settings_file.write_text(home.settings_file.read_text() + "# mine\n")
    start()
    before = len(exported(home))
    assert "hall: current" in output(home, "node", "rename", "porch", "hall", "--wait")
    assert "# mine" in home.settings_file.read_text()
    eventually(lambda: len({row["boot"] for row in exported(home)}) == 2)
    rows = exported(home)
    assert {row["node"] for row in rows} == {"hall"}
    assert listed(home, "hall")["stored"] > before
    assert (listed(home, "hall")["lost"], listed(home, "hall")["rejected"]) == (0, {})
    assert "running already" in refusal(home, "node", "run", "hall")
    start("porch")
    assert "already" in refusal(home, "node", "rename", "porch", "hall")


def test_a_node_of_the_first_release_needs_a_cable_and_can_be_renamed(home, serve, stack):
    home.add_node("porch", {})
    folder, _ = launch.prepare(home, "porch", Runtime.CPYTHON, launch.Limits(0.1))
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tests/released/node.zip")}
    node = subprocess.Popen([sys.executable, "-c", START], cwd=folder, env=environment)
    stack.enter_context(node)
    stack.callback(node.kill)
    eventually(lambda: listed(home)["stored"])
    assert listed(home)["update"]["state"] == "needs a cable"
    result = run(home, "node", "update", "porch")
    assert (result.returncode, "needs a cable" in result.stderr) == (1, True)
    assert "needs a cable" in output(home, "node", "rename", "porch", "hall")
    stored = listed(home, "hall")["stored"]
    eventually(lambda: listed(home, "hall")["stored"] > stored)
    assert "may still call itself porch" in refusal(home, "node", "add", "porch")


@pytest.mark.parametrize(
    "choices", [pytest.param({}, marks=pytest.mark.slow), {"deep_sleep": True, "awake_limit_s": 2}]
)
def test_a_node_moves_to_the_next_address_when_the_old_one_is_gone(home, stack, start, choices):
    serve = stack.enter_context(Serve(home))
    start(runtime="esp8266", trial_s=3, **choices)
    edit(home, "network", next_address="127.0.0.2")
    output(home, "node", "update", "porch", "--wait")
    serve.stop()
    edit(home, "serve", listen="127.0.0.2")
    stored = listed(home)["stored"]
    stack.enter_context(Serve(home))
    eventually(lambda: listed(home)["stored"] > stored + 3)
    assert listed(home)["lost"] == 0
    edit(home, "network", next_address=None)
    assert '- mqtt_host: "127.0.0.1" -> "127.0.0.2"' in output(
        home, "node", "update", "porch", "--wait"
    )


def test_a_node_that_refuses_code_takes_the_settings(home, serve, start):
    write_app(home, "node.sensor('v', lambda: 1)")
    start(app="porch.py", updates="settings")
    write_app(home, "node.sensor('v', lambda: 2)")
    edit(home, "nodes", "porch", cipher="aes128")
    result = run(home, "node", "update", "porch", "--wait", "--json")
    (node,) = json.loads(result.stdout)["nodes"]
    assert (result.returncode, node["cable"]) == (1, "it was flashed to refuse code")
    assert (exported(home)[-1]["cipher"], exported(home)[-1]["v"]) == ("aes128", "1")


def test_mistakes_get_one_line(home):
    write_app(home, "(")
    home.add_node("porch", {"app": "porch.py"})
    assert "name some nodes" in refusal(home, "node", "update")
    assert "did you mean porch" in refusal(home, "node", "update", "poch")
    assert "porch.py, line 2" in refusal(home, "node", "update", "porch")
    assert "cannot be a node's name" in refusal(home, "node", "rename", "porch", "Küche")


@pytest.mark.parametrize(
    "text",
    [
        '[nodes.a]  # kept\nlabel = "a"\n[nodes.a.pins]\nsda = 4\n[nodes.ab]\n',
        '[ nodes . "a" ]\r\n',
        'nodes.a.label = "a"\nnodes.a.backlog = 3\n',
        "[nodes]\na = {backlog = 3}\nab = {}\n",
    ],
)
def test_renaming_changes_only_the_name(tmp_path, text):
    (path := tmp_path / "sealmote.toml").write_bytes(text.encode())
    renamed = checked_toml.renamed(path, "nodes", "a", "zz")
    assert "zz" in renamed
    assert renamed.replace("zz", "a") == text.replace("\r", "")
