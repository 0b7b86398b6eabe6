"""Junk over MQTT, amid a node's own frames. `make flood` has the timings and the memory."""

import queue
import socket
import struct
from contextlib import suppress

from paho.mqtt.client import CallbackAPIVersion, Client

from sealmote.home.overview import overview
from sealnode.protocol import frames
from support.commands import eventually, exported
from support.wired import WiredNode

READINGS, BURST = 5, 100


def test_junk_is_counted_and_the_nodes_session_goes_on(home, serve, stack):
    home.add_node("attic", {})
    node, replies = WiredNode("attic", home.key_file("attic").keys[0]), queue.SimpleQueue()
    client = Client(CallbackAPIVersion.VERSION2)
    client.on_message = lambda _client, _data, message: replies.put(message.payload)
    client.connect("127.0.0.1", serve.mqtt_port)
    client.subscribe("sealmote/+/down")
    client.loop_start()
    stack.callback(client.loop_stop)
    stack.callback(client.disconnect)

    bursts = 0
    for _ in range(READINGS):
        node.take()
        while frame := node.next_frame():
            for n in range(BURST):
                hello = struct.pack(frames.HEADER, frames.HELLO, 1000 + n, 0x0101) + b"\x09" * 56
                client.publish("sealmote/attic/up", hello if n % 2 else frame[:-16] + bytes(16))
                client.publish(f"sealmote/ghost-{bursts}-{n}/up", frame)
            bursts += 1
            client.publish("sealmote/attic/up", frame)
            node.receive(replies.get(timeout=60))  # which fails if junk was answered

    junk = bursts * BURST
    eventually(lambda: overview(home)["rejected"] == {"unknown_node": junk})
    assert overview(home)["nodes"][0]["rejected"] == {"bad_tag": junk}
    assert [bool(row["handshake_bytes"]) for row in exported(home)] == [True] + [False] * 4

    with socket.create_connection(("127.0.0.1", serve.mqtt_port), 60) as sock:
        sock.sendall(b"\x10\x0c\0\4MQTT\4\2\0\0\0\0")
        assert sock.recv(4) == b"\x20\2\0\0"
        sock.sendall(b"\x30\x81\x80\x01")  # the start of a PUBLISH of 16,385 bytes
        with suppress(ConnectionResetError):
            assert sock.recv(1) == b""
    assert len(serve.stop().splitlines()) < 10
