"""EspBoard with real sockets: none is leaked, and the ESP8266 has heap to spare."""

import itertools
import socketserver
import subprocess
import threading
from contextlib import suppress

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch

GOOD = b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nreply"
BAD = [b"", GOOD[:20], GOOD[:-1], b"nonsense\r\n\r\n", GOOD.replace(b"200", b"500")]
POSTS = {"esp8266": 2000, "esp32": 10_000}

POSTING = """
import socket
from sealnode.boards import micropython as port
from sealnode.links.http import HttpLink

class Counted:
    AF_INET, SOCK_STREAM, getaddrinfo = socket.AF_INET, socket.SOCK_STREAM, socket.getaddrinfo
    opened = closed = 0
    dice = 1
    class socket:
        def __init__(self):
            self.real = socket.socket()
            Counted.opened += 1
        def close(self):
            self.real.close()
            Counted.closed += 1
        def __getattr__(self, name):
            Counted.dice = Counted.dice * 75 %% 65537
            if Counted.dice %% 20 == 0:
                raise OSError(12, name)
            return getattr(self.real, name)

port.socket = Counted
board = boot()
ready = board.ready
board.ready = lambda sock, writing, ms: ready(sock.real, writing, ms)
link = HttpLink({"name": "n", "http_host": "127.0.0.1", "http_port": %d, "keepalive_s": 60,
    "timeout_ms": 10_000}, board, board.service)
replies, faults = 0, set()
for post in range(%d):
    station.began = None if post %% 97 == 0 else 0
    try:
        link.open()
        link.send(b"\\x11frame")
        replies += link.receive(5000) == b"reply"
    except OSError as error:
        faults.add(error.args[-1])
        link.close()
link.close()
show(Counted.opened, Counted.closed, replies, list(faults))
"""


def test_every_socket_is_closed_whatever_fails(chip):
    answers = itertools.cycle([answer for bad in BAD for answer in (*[GOOD] * 6, bad)])

    class Server(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                while self.request.recv(4096):
                    self.request.sendall(answer := next(answers))
                    if answer != GOOD:
                        return

    with socketserver.TCPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            script = POSTING % (server.server_address[1], POSTS[chip.name])
            opened, closed, replies, faults = chip(script, real_clock=True)
        finally:
            server.shutdown()
    assert opened == closed > POSTS[chip.name] // 10
    assert replies > POSTS[chip.name] // 2
    assert {"setsockopt", "connect", "send", "recv", "the gateway answered 500"} <= set(faults)
    assert any("not joined" in str(fault) for fault in faults)


# The stand-ins and the sensor's model are not on a chip, so their share is given back.
REPORTING = """
import gc
def free():
    gc.collect()
    return gc.mem_free()
import sealnode.bme280
before = free()
import standins
from sealnode.simulation.chip import Chip
standins.install(True)
world = standins.World
world.sensor, world.address, world.wiring = Chip(lambda: (2100, 50_000, 1_000_000)), 0x77, (4, 5)
borrowed = before - free()
def report():
    from sealnode import settings
    from sealnode.boards.esp import EspBoard
    from sealnode.node import Node
    given = settings.load()
    given["wifi_ssid"], given["wifi_password"] = "home", "right"
    node, least = Node(given, EspBoard(given)), before
    while not node.sampler.finished:
        node.step()
        least = min(least, free())
    print(node.sampler.sensor, least + borrowed)
report()
"""


@pytest.mark.parametrize("transport", ["mqtt", "http"])
def test_a_node_on_the_chips_board_reports_with_heap_to_spare(home, serve, standins, transport):
    choices = {"transport": transport, "agreement": "ephemeral", "curve": "p521"}
    home.add_node("attic", choices | {"cipher": "aes256"})
    limits = launch.Limits(interval_s=0, count=20)
    folder, command = launch.prepare(home, "attic", Runtime.ESP8266, limits)
    printed = subprocess.check_output(
        [*command, "--put", standins, "-c", REPORTING], cwd=folder, text=True, timeout=120
    )
    sensor, least_free = printed.split()[-2:]
    assert sensor == "bme280"
    assert int(least_free) >= 12 * 1024
