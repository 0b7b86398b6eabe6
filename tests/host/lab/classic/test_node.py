"""Our node, with the testbed's server and observer, and then with our own."""

import asyncio
import itertools
import json
import os
import subprocess
import time
from datetime import UTC, datetime

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from support.commands import Serve, eventually, exported

SUITES = list(itertools.product(["x25519", "p521"], ["aes128", "aes192", "aes256", "chacha20"]))
CLASSIC = {"lab": True, "profile": "classic"}
OVER_HTTP = CLASSIC | {"transport": "http", "agreement": "ephemeral"}


def run(home, name, runtime, count, interval_s=0):
    async def node():
        limits = launch.Limits(interval_s, count=count)
        async with launch.running(home, name, runtime, limits, print) as (_, running):
            return await running

    return asyncio.run(node())


def run_cell(home, runtime, **cell):
    """As a lab node runs one. Gives its summary, and whether it failed."""
    folder, command = launch.prepare(home, "sensor", runtime, launch.Limits(0))
    script = (
        "import json; from sealnode import settings, start;"
        "from sealnode.classic.node import ClassicNode;"
        f"given = settings.load(); given.update({cell!r});"
        "node = ClassicNode(given, start.find_board(given)); node.run();"
        "print(json.dumps([node.summary(), node.failed]))"
    )
    result = subprocess.run([*command, "-c", script], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout.splitlines()[-1])


def sent_at(message):
    return datetime.strptime(message["time"], "%Y-%m-%d %H:%M:%S.%f").replace(tzinfo=UTC)


@pytest.mark.parametrize(("curve", "cipher"), SUITES)
def test_pyca_decrypts_the_emulated_board(home, their_server, party, curve, cipher):
    home.add_node("sensor", OVER_HTTP | {"curve": curve, "cipher": cipher})
    observers = [party(curve, cipher) for _ in range(2)]
    their_server.keys["client"].extend(each.public for each in observers)
    assert run(home, "sensor", Runtime.ESP8266, 2)["taken"] == 2
    exchanges = zip(observers, their_server.keys["sensor"], their_server.posted, strict=True)
    for observer, peer, message in exchanges:
        assert list(message) == ["cipher", "iv", "key_delay", "cipher_delay", "time"]
        plain = observer.crypt(peer, bytes.fromhex(message["iv"]), bytes.fromhex(message["cipher"]))
        reading = json.loads(plain.rstrip(b"\0"))
        assert len(plain) == 128
        assert 17 <= reading["temperature"] <= 26
        assert 0 < reading["humidity"] < 100
        assert 900 < reading["pressure"] < 1100
        assert abs(sent_at(message).timestamp() - time.time()) < 60


def test_the_largest_cell_fits_the_emulated_heap_and_skips_a_stale_key(home, their_server, party):
    home.add_node("sensor", OVER_HTTP | {"curve": "p521"})
    curves = ["x25519"] + ["p521"] * 8
    their_server.keys["client"].extend(party(curve, "chacha20").public for curve in curves)
    summary, failed = run_cell(home, Runtime.ESP8266, payload_bytes=1024, count=8)
    assert (summary["rejected"], failed) == (1, False)
    assert [len(message["cipher"]) for message in their_server.posted] == [2048] * 8


def test_a_cell_with_no_observer_fails_and_leaves_one_key(home, their_server):
    home.add_node("sensor", OVER_HTTP)
    summary, failed = run_cell(home, Runtime.ESP8266, patience_ms=300, duration_ms=600_000)
    assert (summary["held"], failed) == (1, True)
    assert len(their_server.keys["sensor"]) == 1


@pytest.mark.parametrize("runtime", Runtime)
def test_sntp_sets_the_clock_past_2036(home, their_server, time_server, configure, party, runtime):
    time_server.ahead_s = 400_000_000.5
    configure(utc_offset_minutes=-90)
    home.add_node("sensor", OVER_HTTP)
    their_server.keys["client"].append(party("x25519", "chacha20").public)
    began = time.time()
    run(home, "sensor", runtime, 1)
    (message,) = their_server.posted
    assert began < sent_at(message).timestamp() - time_server.ahead_s + 90 * 60 < time.time()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda answer: answer[:47],
        lambda answer: b"\xe4" + answer[1:],  # not synchronised
        lambda answer: b"\x24\x00" + answer[2:],  # a kiss of death
        lambda answer: answer[:24] + os.urandom(8) + answer[32:],
    ],
)
def test_a_bad_time_answer_leaves_the_clock_unset(home, their_server, time_server, party, spoil):
    time_server.spoil = spoil
    home.add_node("sensor", OVER_HTTP)
    their_server.keys["client"].append(party("x25519", "chacha20").public)
    run(home, "sensor", Runtime.MICROPYTHON, 1)
    assert sent_at(their_server.posted[0]).timestamp() == 0


@pytest.mark.slow
def test_every_runtime_and_transport_reaches_our_store(home, stack):
    choices = list(itertools.product(Runtime, ["mqtt", "http"], ["static", "ephemeral"]))
    names = ["sensor", *("-".join(each) for each in choices[1:])]
    for name, (_, transport, agreement), suite in zip(
        names, choices, itertools.cycle(SUITES), strict=False
    ):
        keys = {"transport": transport, "agreement": agreement}
        home.add_node(name, CLASSIC | keys | {"curve": suite[0], "cipher": suite[1]})
    serve = stack.enter_context(Serve(home))
    for name, (runtime, *_) in zip(names, choices, strict=True):
        run(home, name, runtime, 2, 0.1)
    rows = eventually(lambda: len(rows := exported(home)) >= 2 * len(names) and rows, 10)
    assert [(row["node"], row["seq"]) for row in rows] == list(itertools.product(names, "01"))
    for row in rows:
        assert (row["profile"], row["payload_bytes"]) == ("classic", "128")
        assert all(int(row[key]) >= 0 for key in ("encrypt_us", "transport_us", "decrypt_us"))
        assert int(row["envelope_bytes"]) > 0
        runtime = choices[names.index(row["node"])][0]
        emulated = "modelled" if runtime == "esp8266-timed" else "emulated"
        assert row["runtime"] == (emulated if runtime.is_emulated else "host")
        assert row["sensor"] == "simulated"
        agreed = row["agreement"] == "ephemeral" or row["seq"] == "0"
        for key in ("node_key_us", "observer_key_us", "handshake_bytes"):
            assert bool(row[key]) == agreed
    assert "Traceback" not in serve.stop()
