"""Our key server and observer, as a node of the testbed's kind meets them."""

import json
import os
import socket
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta

from sealmote.home.overview import overview
from sealmote.lab.classic.recorder import Recorder
from support.commands import Serve, eventually, exported

CLASSIC = {"lab": True, "profile": "classic", "cipher": "aes128"}
READING = b'{"temperature": 21.37, "humidity": null, "pressure": 1009.643}'


def head_of(path, body, extra=""):
    method = "GET" if body is None else "POST"
    typed = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n" if body else ""
    return f"{method} {path} HTTP/1.0\r\n{extra}{typed}\r\n".encode()


def ask(port, path, body=None, extra=""):
    """In HTTP/1.0, reading the raw stream to its end."""
    with socket.create_connection(("127.0.0.1", port), 60) as sock, sock.makefile("rb") as stream:
        sock.sendall(head_of(path, body, extra) + (body or b""))
        head, _, content = stream.read().partition(b"\r\n\r\n")
    assert b"chunked" not in head
    return int(head.split()[1]), content


def put_key(port, owner, key, extra=""):
    assert ask(port, f"/putkey/{owner}", json.dumps({"pubkey": key}).encode(), extra) == (204, b"")


def take_keys(port, owner):
    answers = iter(lambda: ask(port, f"/getkey/{owner}"), (400, b""))
    return [json.loads(body)["key"] for _, body in answers]


def agree(port, node):
    put_key(port, "sensor", node.public)
    return json.loads(eventually(lambda: ask(port, "/getkey/client")[1], 20))["key"]


def message(node, peer, ahead=timedelta()):
    iv = os.urandom(16)
    fields = {"cipher": node.crypt(peer, iv, READING).hex(), "iv": iv.hex()}
    fields |= {"key_delay": 1533, "cipher_delay": 790.42}
    fields["time"] = (datetime.now(UTC) + ahead).strftime("%Y-%m-%d %H:%M:%S.%f")
    return json.dumps(fields).encode()


def publish(serve, topic, body):
    command = ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(serve.mqtt_port), "-s", "-t", topic]
    subprocess.run(command, input=body, check=True)


def stored(home, count):
    def counted():
        with closing(sqlite3.connect(home.store_file)) as db:
            return db.execute("SELECT count(*) FROM readings").fetchone()[0] == count

    eventually(counted, 20)


def test_the_key_server_gives_the_documented_answers_within_its_bounds(home, stack):
    serve = stack.enter_context(Serve(home, "--only", "gateway"))
    port = serve.http_port
    assert ask(port, "/getkey/sensor")[0] == 404
    home.add_node("sensor", CLASSIC)

    assert ask(port, "/getkey/sensor")[0] == ask(port, "/getdata/client")[0] == 400
    for key in ("AA", "bb"):
        put_key(port, "sensor", key)
    assert take_keys(port, "sensor") == ["AA", "bb"]
    for body in (b'{"n": 1}', b"[2]"):
        assert ask(port, "/putdata/client", body) == (204, b"")
    assert [ask(port, "/getdata/client") for _ in range(2)] == [(200, b"[2]"), (400, b"")]
    for path in ("/putkey/sensor", "/putdata/client"):
        assert ask(port, path, b"not JSON")[0] == 400
        assert ask(port, path, b"1" * 4097)[0] == 413
    assert ask(port, "/putkey/sensor", b"{}")[0] == 400

    for number in range(20):
        put_key(port, "sensor", str(number))
    for number in range(65):
        put_key(port, f"stranger{number}", "aa")
    assert [take_keys(port, f"stranger{number}") for number in (1, 0)] == [["aa"], []]
    assert take_keys(port, "stranger64") == ["aa"]
    assert take_keys(port, "sensor") == [str(number) for number in range(4, 20)]

    # The testbed's observer speaks first. Of ours, only the answer to the last key may remain.
    put_key(port, "client", "first")
    put_key(port, "sensor", "01")
    put_key(port, "client", "stale", "In-Reply-To: 01\r\n")
    put_key(port, "sensor", "02", "Prefer: wait=1\r\n")
    put_key(port, "client", "late", "In-Reply-To: 01\r\n")
    put_key(port, "client", "fresh", "In-Reply-To: 02\r\n")
    assert (take_keys(port, "sensor"), take_keys(port, "client")) == (["02"], ["first", "fresh"])
    assert "Traceback" not in serve.stop()


def test_a_testbed_node_is_stored_and_junk_is_counted(home, stack, configure, party):
    configure(utc_offset_minutes=60)
    home.add_node("attic", {})
    serve = stack.enter_context(Serve(home))  # with no lab node, so that it loads `classic` late
    home.add_node("sensor", CLASSIC)
    home.add_node("bench", {"lab": True})
    port, node, hour = serve.http_port, party("x25519", "aes128"), timedelta(hours=1)
    put_key(port, "sensor", party("p521", "aes128").public)  # from a cell that was cut short
    peer = agree(port, node)
    first = message(node, peer, hour - timedelta(seconds=100.5))
    assert ask(port, "/putdata/client", first)[0] == 204
    stored(home, 1)
    publish(serve, "sensor/bme280", message(node, peer, hour + timedelta(seconds=100)))
    publish(serve, "sensor/bme280", message(node, peer, -timedelta(days=20_000)))

    for junk in (b"{}", b"x" * 5000, message(party("x25519", "aes128"), peer)):
        publish(serve, "sensor/bme280", junk)
    put_key(port, "sensor", "00" * 32)
    for name in ("attic", "bench", "ghost"):
        publish(serve, f"sealmote/{name}/classic", first)
    causes = {
        "attic": {"not_lab": 1},
        "bench": {"not_classic": 1},
        "sensor": {"malformed": 1, "oversized": 1, "undecryptable": 1, "invalid_key": 1},
    }
    eventually(lambda: {n["node"]: n["rejected"] for n in overview(home)["nodes"]} == causes, 20)
    eventually(lambda: overview(home)["rejected"] == {"unknown_node": 1}, 20)

    late, early, unset = rows = exported(home)
    for row in rows:
        values = [row[key] for key in ("node", "temperature_c", "humidity_pct", "pressure_hpa")]
        assert row["authenticated"] == "0"
        assert values == ["sensor", "21.37", "", "1009.643"]
        assert (row["encrypt_us"], row["payload_bytes"]) == ("790", str(len(READING)))
    assert [row["transport"] for row in rows] == ["http", "mqtt", "mqtt"]
    assert [row["node_key_us"] for row in rows] == ["1533", "", ""]
    assert 100.5e6 < int(late["transport_us"]) < 120e6
    assert -100e6 < int(early["transport_us"]) < -80e6
    assert unset["transport_us"] == ""
    assert int(late["frame_bytes"]) == len(first)
    assert int(late["envelope_bytes"]) == len(head_of("/putdata/client", first))
    log = serve.stop()
    assert "Traceback" not in log
    assert "cannot reach" not in log


def test_a_flood_is_counted_and_not_queued():
    recorder, causes = Recorder(None, None), Counter()
    for _ in range(3000):
        recorder.put("ghost", b"{}", "mqtt", None)
    assert recorder.verify({}, lambda _, cause, count: causes.update({cause: count})) == []
    assert causes == {"unknown_node": 2048, "overloaded": 952}


def test_our_observer_works_through_their_server_and_clears_stale_keys(
    home, stack, their_server, party
):
    home.add_node("sensor", CLASSIC | {"curve": "p521", "agreement": "ephemeral"})
    for boot in range(2):
        their_server.keys["client"].append(party("p521", "aes128").public)
        with Serve(home):
            eventually(lambda: not their_server.keys["client"], 20)
            for seq in range(2):
                node = party("p521", "aes128")
                peer = agree(their_server.server_port, node)
                ask(their_server.server_port, "/putdata/client", message(node, peer))
                stored(home, 2 * boot + seq + 1)
    assert [row["boot"] + row["seq"] for row in exported(home)] == ["10", "11", "20", "21"]
