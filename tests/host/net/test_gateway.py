"""The gateway and the observer behind a real broker, seen from a raw socket."""

import asyncio
import resource
import socket
import subprocess

import pytest

from sealmote.home.overview import overview
from sealmote.net.broker import own_broker
from sealmote.net.gateway import Gateway
from sealnode.links.http import request_head
from sealnode.protocol import records
from support.commands import eventually, exported
from support.wired import WiredNode


def post(port, frame, name="attic", head=None):
    """Returns the response's head and body."""
    with socket.create_connection(("127.0.0.1", port), 60) as sock, sock.makefile("rb") as reply:
        sock.sendall((head or request_head(name, "gateway", len(frame))) + frame)
        lines = b"".join(iter(reply.readline, b"\r\n")) + b"\r\n"
        return lines, reply.read(int(lines.split(b"Content-Length: ")[1].split()[0]))


@pytest.fixture
def node(home):
    home.add_node("attic", {})
    node = WiredNode("attic", home.key_file("attic").keys[0], transport="http")
    node.sender.notify(records.pack(records.ABOUT, b'{"server":"gateway"}'))
    node.take()
    return node


def test_the_stored_sizes_are_those_on_the_wire(home, serve, node):
    while frame := node.next_frame():
        head, reply = post(serve.http_port, frame)
        node.receive(reply)
        sizes = len(frame), len(request_head("attic", "gateway", len(frame))), len(reply), len(head)
    (row,) = exported(home)
    keys = ("frame_bytes", "envelope_bytes", "ack_bytes", "ack_envelope_bytes")
    assert tuple(int(row[key]) for key in keys) == sizes


def test_junk_is_refused_at_once_counted_and_kept_out_of_the_log(home, serve, node):
    huge = request_head("attic", "gateway", 10**9)
    for status, arguments in [
        (400, [b""]),
        (400, [b"\x99" * 30]),
        (413, [b"\x13" * 1281]),
        (413, [b"\x13" * 2000, "attic", huge]),
        (404, [b"", "Attic"]),
        (400, [b"", "attic", b"\x00 nonsense\r\n\r\n"]),
    ]:
        assert int(post(serve.http_port, *arguments)[0].split()[1]) == status
    publish = ["mosquitto_pub", "-h", "127.0.0.1", "-p", str(serve.mqtt_port), "-s", "-t"]
    subprocess.run([*publish, "sealmote/attic/up"], input=b"\x13" * 5000, check=True)
    subprocess.run([*publish, "sealmote/ghost/up"], input=node.next_frame(), check=True)
    eventually(lambda: overview(home)["rejected"] == {"unknown_node": 1})
    counts = {"truncated": 1, "unknown_version": 1, "oversized": 3}
    assert overview(home)["nodes"][0]["rejected"] == counts
    assert post(serve.http_port, node.next_frame())[1][0] == 0x12
    assert "Traceback" not in serve.stop()


def test_a_silent_observer_gives_504_and_leaves_nothing_waiting(node):
    async def scenario():
        async with own_broker("127.0.0.1", 0) as broker:
            gateway, sock = Gateway(broker, "home"), socket.create_server(("127.0.0.1", 0))
            async with gateway.serving(sock):
                head, _ = await asyncio.to_thread(post, sock.getsockname()[1], node.next_frame())
                return head, gateway._waiting

    head, waiting = asyncio.run(scenario())
    assert head.startswith(b"HTTP/1.1 504")
    assert not waiting


def test_running_out_of_files_and_a_closed_log_do_not_stop_it(home, serve, node):
    limits = resource.prlimit(serve.process.pid, resource.RLIMIT_NOFILE)
    resource.prlimit(serve.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
    home.keys_folder.touch()  # so that it must read them again
    home.settings_file.touch()
    assert any("open files; the earlier settings stay" in line for line in serve.process.stderr)
    serve.process.stderr.close()
    serve.process.stderr = None
    resource.prlimit(serve.process.pid, resource.RLIMIT_NOFILE, limits)
    while frame := node.next_frame():
        node.receive(post(serve.http_port, frame)[1])
    assert len(exported(home)) == 1
