import asyncio
import json
import re
import signal
import struct
import subprocess
import threading
import urllib.request

import pytest

from sealmote.demo import rooms, topology
from sealmote.demo.schedule import schedule
from sealmote.demo.summary import compare
from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.home.settings import FaultKind, Profile
from sealmote.net.mqtt import Broker, new_client
from sealmote.store import database
from sealmote.store.rows import COLUMNS, select
from sealmote.support.errors import UserError
from sealnode.classic.node import plaintext
from sealnode.protocol.records import VALUES
from support.commands import command, eventually, output, report, run


def written(tmp_path, text):
    (path := tmp_path / "mine.toml").write_text(text)
    return str(path)


@pytest.mark.slow
def test_the_paper_says_what_is_emulated_and_can_run_again_in_its_home(tmp_path):
    home = Home(tmp_path / "demo")
    shown = output(home, "demo", "paper", "--seconds", 1.5)
    assert "on an emulated board, with a simulated sensor" in shown
    assert "each is stored exactly once" in shown
    summary = report(home, "demo", "paper", "--seconds", 1, "--runtime", "micropython")
    with database.reading(home.store_file) as db:
        columns = [column.name for column in COLUMNS]
        rows = [dict(zip(columns, row, strict=True)) for row in select(db)]
    assert summary["taken"] == summary["stored"] == sum(r["runtime"] == "host" for r in rows) > 0
    assert len(rows) > summary["stored"]
    assert {row["profile"] for row in rows} == {"classic"}


def test_a_runtime_that_is_not_built_falls_back_unless_it_was_asked_for(
    tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("SEALMOTE_RUNTIMES", str(tmp_path))
    assert set(topology.runtimes(topology.load("home"), None).values()) == {Runtime.CPYTHON}
    assert "micropython is not built, so cpython runs cellar" in caplog.text
    with pytest.raises(UserError, match="make runtimes"):
        topology.runtimes(topology.load("home"), Runtime.ESP8266)


def test_a_real_homes_brokers_and_sensors_are_left_out(tmp_path):
    real = """
        serve.listen = "0.0.0.0"
        dashboard.listen = "0.0.0.0"
        broker.host = "127.0.0.1"
        home_assistant.host = "127.0.0.1"
        classic.key_server = "127.0.0.1"
        nodes.attic = {bus = "i2c", curve = "P521"}
        nodes.cellar = {}
    """
    made = topology.make_home(tmp_path / "demo", topology.load(written(tmp_path, real))).settings()
    assert made.serve.listen == made.dashboard.listen == "127.0.0.1"
    assert made.broker is made.home_assistant is made.classic.key_server is None
    assert [(n.bus, n.curve) for n in made.nodes.values()] == [(None, "p521"), (None, "x25519")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "has no node"),
        ("nodes.a = {}\ndemo.runtimes.b = 'cpython'", "no node is called 'b'"),
        ("nodes.a = {}\ndemo.faults = ['fire']", "demo.faults.0"),
        ("nodes.a = {}\ndemo = {faults = ['loss'], experiment = true}", "not both"),
        ("nodes.a = {}\ndemo.experiment = true", "needs lab = true"),
    ],
)
def test_a_bad_topology_is_explained(tmp_path, text, expected):
    with pytest.raises(UserError, match=expected):
        topology.load(written(tmp_path, text))


def test_a_demo_keeps_its_dashboard_up_until_ctrl_c(tmp_path):
    mine = written(tmp_path, "nodes.porch.interval_s = 0.2\ndemo.runtimes.porch = 'micropython'")
    home = Home(tmp_path / "demo")
    words = command(home, "demo", mine, "--keep-running", "--json")
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as demo:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", demo.stderr.readline())[0]
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
                assert b"Sealmote" in page.read()
            eventually(lambda: len(stored_values(home)) >= 2)
        finally:
            demo.send_signal(signal.SIGINT)
        summary = json.loads(demo.communicate()[0])
    assert demo.returncode == 0
    assert summary["taken"] == summary["stored"] >= 2


def stored_values(home):
    with database.reading(home.store_file) as db:
        rows = db.execute("SELECT temperature, humidity, pressure FROM readings")
        return [tuple(row) for row in rows]


def overheard(folder, settings, forced):
    """Runs a demo. Returns its summary, and all that `#` heard from before the first node began."""
    home, heard, clients = topology.make_home(folder, settings), [], []

    def subscribe(_line):
        subscribed = threading.Event()
        client = new_client(Broker("127.0.0.1", home.serving().mqtt_port, ""), "snoop")
        client.on_message = lambda _c, _d, m: heard.append(m.topic.encode() + b" " + m.payload)
        client.on_subscribe = lambda *_: subscribed.set()
        client.connect("127.0.0.1", home.serving().mqtt_port)
        client.subscribe("#")
        client.loop_start()
        clients.append(client)
        assert subscribed.wait(30)

    audience = rooms.Audience(subscribe, lambda _: None)
    try:
        summary = asyncio.run(rooms.run(home, topology.runtimes(settings, forced), 2, 0, audience))
    finally:
        for client in clients:
            client.disconnect()
            client.loop_stop()
    return summary, stored_values(home), b"\n".join(heard)


def packed(temperature, humidity, pressure):
    return struct.pack(VALUES, temperature, humidity // 2, pressure >> 16, pressure & 0xFFFF)


def shows(traffic, values):
    """As packed on the wire, in hex, and as text. Under 4 bytes would match ciphertext by luck."""
    wire = packed(*values)
    forms = [wire[:4], wire[2:], wire[:4].hex().encode(), wire[2:].hex().encode()]
    for value, scale, places in zip(values, (100, 1000, 1000), (2, 3, 3), strict=True):
        forms += [
            f"{text}".encode() for text in (value, value / scale, f"{value / scale:.{places}f}")
        ]
    return any(form in traffic for form in forms if len(form) >= 4)


def test_a_subscriber_to_everything_sees_no_reading_of_the_default_demo(tmp_path):
    summary, readings, traffic = overheard(tmp_path, topology.load("home"), None)
    assert summary["taken"] == summary["stored"] == len(readings)
    assert {node["interpreter"] for node in summary["nodes"]} == set(Runtime)
    for node in summary["nodes"]:
        assert node["stored"] > 0
        assert traffic.count(f"/{node['node']}/up ".encode()) > 1  # a HELLO, and then readings
    assert not [values for values in readings if shows(traffic, values)]


def test_the_same_subscriber_sees_every_reading_in_the_plain_profile(tmp_path):
    settings = topology.load("home")
    plain = {"lab": True, "profile": Profile.PLAIN, "deep_sleep": False, "app": None}
    nodes = {name: node.model_copy(update=plain) for name, node in settings.nodes.items()}
    settings = settings.model_copy(update={"nodes": nodes})
    _, readings, traffic = overheard(tmp_path, settings, Runtime.MICROPYTHON)
    assert len(readings) >= len(nodes)
    for values in readings:
        assert shows(traffic, values)
        assert shows(plaintext(bytes(4) + packed(*values), 0), values)  # classic's, unencrypted


NODE_FIRST = 1859  # a seed that kills a node well before any fault can hold up its readings


@pytest.mark.parametrize("seed", [pytest.param(2, marks=pytest.mark.slow), NODE_FIRST])
def test_every_reading_is_stored_once_through_faults(tmp_path, seed):
    home = Home(tmp_path / "demo")
    result = run(home, "demo", "faults", "--seed", seed, "--seconds", 5, "--json")
    assert result.returncode == 0, result.stderr
    summary = json.loads(result.stdout)
    assert summary["taken"] == summary["stored"] == len(stored_values(home)) > 0
    assert "observer: killed" in result.stderr
    assert "broker: killed" in result.stderr
    if seed == NODE_FIRST:
        assert "attic: killed" in result.stderr
        assert "attic: back" in result.stderr
    with database.reading(home.store_file) as db:
        ends = db.execute("SELECT stopped_at IS NOT NULL FROM runs ORDER BY id").fetchall()
    assert (ends[0][0], ends[-1][0]) == (0, 1)


def test_a_backlog_that_overflows_fails_the_demo(tmp_path):
    text = "nodes.porch = {interval_s = 0.002, backlog = 1, curve = 'p521'}"  # under a handshake
    result = run(None, "demo", written(tmp_path, text), "--seconds", 1, "--json")
    summary = json.loads(result.stdout)
    assert summary["lost"] == summary["taken"] - summary["stored"] > 0
    assert result.returncode == 1
    assert f"with {summary['lost']} not stored" in result.stderr.splitlines()[-1]


def test_a_duplicate_does_not_make_up_for_a_loss():
    assert compare([["a", "b"], [], ["a"]], [["a", "b"], ["a"]]) == (0, 0)
    assert compare([["a", "b"]], [["a", "a"]]) == (1, 1)
    assert compare([["a", "b"], ["a", "b"]], [["a"], ["a", "b", "b"]]) == (1, 1)


@pytest.mark.parametrize("seconds", [1, 12.5, 100])
def test_a_seed_decides_a_schedule_that_has_every_kind_within_the_run(seconds):
    first, again, other = (list(schedule(list(FaultKind), "ab", n, seconds)) for n in (1, 1, 2))
    assert first == again != other
    assert {fault.kind for fault in first} == set(FaultKind)
    times = [fault.at_s for fault in first]
    assert times == sorted(times)
    assert times[-1] < seconds
