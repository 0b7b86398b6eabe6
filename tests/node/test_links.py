"""The links on the emulated board, whose sockets follow the chip's rules, against bad servers."""

import json
import socketserver
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

from support import ESP8266

CONNACK, SUBACK = b"\x20\x02\x00\x00", b"\x90\x03\x00\x01\x00"
PUBLISH = b"\x30\x0f\x00\x08p/n/downreply"
RESPONSE = b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nreply"
GOOD = {"mqtt": [CONNACK, SUBACK, PUBLISH], "http": [RESPONSE]}

SCRIPT = """
import json
from sealnode import node, start
transport, port, tries, timeout_ms, keepalive_s, waits, sleeps = json.loads(%r)
link = node.make_link({"transport": transport, "name": "n", "prefix": "p", "timeout_ms": timeout_ms,
    "keepalive_s": keepalive_s, "mqtt_host": "127.0.0.1", "http_host": "127.0.0.1",
    "mqtt_port": port, "http_port": port, "deep_sleep": sleeps}, start.find_board({}), lambda: None)
for _ in range(tries):
    try:
        link.open()
        link.send(b"\\x11frame")
        for _ in range(waits):
            reply = link.receive(100)
            if reply is not None:
                break
        print(reply)
    except OSError as error:
        print("fault:", error)
    link.close()
"""


def converse(
    transport, scripts, timeout_ms=10_000, keepalive_s=60, waits=100, runtime=ESP8266, sleeps=False
):
    """A script is one connection's answers, one for each packet. After them it stays silent.

    Returns what the link gave for each, and the packets that the server read.
    """
    remaining, heard = iter(scripts), []

    class Server(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                for answer in next(remaining):
                    heard.append(self.request.recv(4096))
                    self.request.sendall(answer)
                    if b"Connection:close" in answer:
                        return
                while packet := self.request.recv(4096):
                    heard.append(packet)

    with socketserver.TCPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        port = server.server_address[1]
        given = json.dumps([transport, port, len(scripts), timeout_ms, keepalive_s, waits, sleeps])
        try:
            printed = subprocess.check_output([runtime, "-c", SCRIPT % given], text=True)
        finally:
            server.shutdown()
    return printed.splitlines(), heard


@pytest.mark.parametrize("transport", GOOD)
def test_each_packet_leaves_in_one_piece(transport):
    results, heard = converse(transport, [GOOD[transport]])
    assert results == ["b'reply'"]
    assert len(heard) == len(GOOD[transport])
    assert heard[-1].endswith(b"frame")


@pytest.mark.parametrize("transport", GOOD)
def test_a_stall_at_any_byte_ends_at_the_deadline(transport):
    good = GOOD[transport]
    stalls = [
        [*good[:index], answer[:length]]
        for index, answer in enumerate(good)
        for length in range(len(answer))
    ]
    results, _ = converse(transport, stalls, timeout_ms=50, waits=3)
    assert len(results) == len(stalls)
    assert set(results) == {"fault: the server did not answer in time", "None"}


def test_a_battery_node_publishes_before_any_answer_and_then_takes_care():
    """With TCP's and the DATA's, that makes three round trips."""
    results, heard = converse("mqtt", [[b"".join(GOOD["mqtt"])], GOOD["mqtt"]], sleeps=True)
    assert results == ["b'reply'"] * 2
    assert (len(heard), heard[0]) == (4, b"".join(heard[1:]))
    refused, _ = converse("mqtt", [[b"\x20\x02\x00\x05"]], sleeps=True)
    assert "user name and password" in refused[0]


def test_a_broker_that_swallows_everything_is_given_up():
    results, heard = converse("mqtt", [[CONNACK, SUBACK]], keepalive_s=2)
    assert results == ["fault: the broker has gone silent"]
    assert b"\xc0\x00" in b"".join(heard[2:]), "it never pinged"


@pytest.mark.parametrize(
    ("transport", "script", "expected"),
    [
        ("mqtt", [b"\x20\x02\x00\x02"], "keep-alive"),
        ("mqtt", [b"\x20\x02\x00\x05"], "user name and password"),
        ("mqtt", [CONNACK, b"\x90\x03\x00\x01\x80"], "may not subscribe"),
        ("mqtt", [RESPONSE], "does not speak MQTT"),
        ("mqtt", [CONNACK, SUBACK, b"\x30\x01\x00\x08p/n/down"], "wrong length"),
        ("mqtt", [CONNACK, SUBACK, b"\x30\xaa\x8d\x06\x00\x08p/n/down" + bytes(100_000)], "b''"),
        ("mqtt", [CONNACK, SUBACK, b"\x30" + b"\xff" * 100_000], "wrong length"),
        ("http", [b"SSH-2.0\r\n\r\n"], "not a Sealmote gateway"),
        ("http", [b"x" * 100_000], "too long"),
        ("http", [RESPONSE[:17] + b"Transfer-Encoding: chunked\r\n\r\n-5\r\n"], "not a Sealmote"),
        ("http", [RESPONSE[:17] + b"Content-Encoding: gzip\r\n\r\n"], "compresses"),
        ("http", [b"HTTP/1.1 204 No Content\r\n\r\n"], "answered 204"),
        ("http", [b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n" + bytes(100_000)], "b''"),
        ("http", [b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"], "answered 404"),
        ("http", [b"HTTP/1.1 504 Late\r\nContent-Length: 0\r\n\r\n", RESPONSE], "b'reply'"),
        ("http", [b"HTTP/1.0 200 OK\r\ncontent-length:5\r\n\r\nreply"], "b'reply'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_is_explained_and_the_next_connection_works(transport, script, expected):
    results, _ = converse(transport, [script, GOOD[transport]])
    assert expected in results[0]
    assert results[1] == "b'reply'"


OK = b"HTTP/1.1 200 OK\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
LEGAL = [
    CHUNKED + b"5\r\nreply\r\n0\r\n\r\n",
    CHUNKED + b"02;note=1\r\nre\r\n3 ;x\r\nply\r\n000\r\nExpires: 0\r\n\r\n",
    OK + b"Content-Length: 1\r\nTRANSFER-ENCODING:\r\n\tChunked\r\n\r\n5\r\nreply\r\n0\r\n\r\n",
    OK + b"Connection:close\r\n\r\nreply",
    b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + RESPONSE,
    OK + b"Set-Cookie: " + b"c" * 40_000 + b"\r\nContent-Length: 5\r\n\r\nreply",
    OK + b"X-Content-Length: 9\r\nContent-Length:\t5, 5 \r\n\r\nreply",
    b"HTTP/1.1 200\nContent-Length: 5\n\nreply",
]


@pytest.mark.parametrize("runtime", [ESP8266, sys.executable], ids=["esp8266", "cpython"])
def test_any_legal_http_reply_is_read(runtime):
    results, _ = converse("http", [[reply] for reply in LEGAL], runtime=runtime)
    assert results == ["b'reply'"] * len(LEGAL)


def test_a_chunked_reply_leaves_the_connection_ready_for_the_next():
    late = b"HTTP/1.1 504 Late\r\nTransfer-Encoding: chunked\r\n\r\n12c\r\n%s\r\n0\r\nA: b\r\n\r\n"
    results, heard = converse("http", [[late % bytes(300), RESPONSE]])
    assert (results, len(heard)) == (["b'reply'"], 2)


def test_a_chunked_reply_that_stalls_ends_at_the_deadline():
    stalls = [[LEGAL[0][:length]] for length in range(len(CHUNKED), len(LEGAL[0]))]
    results, _ = converse("http", stalls, timeout_ms=50)
    assert results == ["fault: the server did not answer in time"] * len(stalls)


def test_a_cpython_node_keeps_little_of_a_huge_packet():
    huge = b"\x30\x80\x80\x80\x02\x00\x08p/n/down".ljust(5 + (4 << 20), b"x")
    scripts = [[CONNACK, SUBACK, huge], GOOD["mqtt"]]
    results, _ = converse("mqtt", scripts, waits=10_000, runtime=sys.executable)
    assert results[0].startswith("b'xxx")
    assert 1280 < len(results[0]) <= 256 * 1024
    assert results[1] == "b'reply'"
