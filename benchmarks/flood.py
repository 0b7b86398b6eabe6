"""Floods a home of its own on loopback, while one node reports over MQTT and one over HTTP.

The heaviest come twice. Fails if a reading is lost, or if the second time takes more memory.
"""

import asyncio
import itertools
import math
import os
import socket
import statistics
import struct
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from children import SEALMOTE, PeakMemory, running
from sealmote.home.folder import Home
from sealmote.home.serve_process import ServeProcess
from sealmote.lab.bench.load.link import packet
from sealmote.net.broker import find_mosquitto
from sealmote.store import database
from sealmote.support.listening import raise_file_limit
from sealnode.links.http import request_head
from sealnode.protocol import frames

NODES = {"attic": "mqtt", "cellar": "http"}
INTERVAL_S = 0.1
BACKLOG = 2048  # 205 s at this rate; the defaults hold 43 minutes
FLOOD_S = 3
PACED_FRAMES_PER_S = 2000
STALLED = 5000  # more than the gateway has places for
LEVEL_MIB = 16
REPEATED = ("MQTT, flat out", "HTTP, stalled or forged")
ROW = "{:24}{:>8}{:>14}{:>12}{:>15}"
# Well formed, so that the observer must derive keys and check a tag to refuse it.
FORGED = struct.pack(frames.HEADER, frames.HELLO, 2**31, 0x0101) + os.urandom(56)


@dataclass
class Outcome:
    name: str
    began_at: float = field(default_factory=time.time)
    sent: int = 0
    refusals_s: list[float] = field(default_factory=list)  # from connecting to being cut off
    serve_mib: float = 0
    broker_mib: float = 0


def publish(port: int, names: list[str], frame: bytes, rate: float, outcome: Outcome) -> None:
    """`rate` is in frames a second, if the broker takes that many."""
    topics = itertools.islice(itertools.cycle(f"sealmote/{n}/up".encode() for n in names), 100)
    burst = b"".join(packet(0x30, struct.pack(">H", len(t)) + t + frame) for t in topics)
    with socket.create_connection(("127.0.0.1", port)) as sock:
        sock.sendall(packet(0x10, b"\0\4MQTT\4\2\0\0\0\0"))
        sock.recv(4)
        while time.time() < outcome.began_at + FLOOD_S:
            sock.sendall(burst)
            outcome.sent += 100
            time.sleep(max(0, outcome.began_at + outcome.sent / rate - time.time()))


async def call(port: int, request: bytes, outcome: Outcome) -> None:
    loop, began = asyncio.get_running_loop(), time.monotonic()
    with socket.socket() as sock, suppress(ConnectionError):
        sock.setblocking(False)
        await loop.sock_connect(sock, ("127.0.0.1", port))
        began = time.monotonic()
        outcome.sent += 1
        await loop.sock_sendall(sock, request)
        await loop.sock_recv(sock, 4096)
    outcome.refusals_s.append(time.monotonic() - began)


def post(port: int, request: bytes, outcome: Outcome) -> None:
    """From 16 callers, each of which calls again as soon as it is refused."""

    async def insist() -> None:
        while time.time() < outcome.began_at + FLOOD_S:
            await call(port, request, outcome)

    async def together() -> None:
        await asyncio.gather(*(insist() for _ in range(16)))

    asyncio.run(together())


def hold(port: int, requests: list[bytes], outcome: Outcome) -> None:
    async def together() -> None:
        async with asyncio.TaskGroup() as calls:
            for request in itertools.islice(itertools.cycle(requests), STALLED):
                calls.create_task(call(port, request, outcome))
                await asyncio.sleep(0)

    asyncio.run(together())


def floods(mqtt: int, http: int) -> dict[str, Callable[[Outcome], None]]:
    def request(name: str, frame: bytes) -> bytes:
        return request_head(name, "gateway", len(frame)) + frame

    strangers = [f"ghost-{n}" for n in range(100)]
    forged = [request(name, FORGED) for name in ("cellar", "ghost")]
    fat_head = forged[0].split(b"\r\n\r\n")[0] + b"\r\nX: ".join([b"", *[b"x" * 990] * 8])
    return {
        "none": lambda _: time.sleep(1),
        "MQTT, unknown names": partial(publish, mqtt, strangers, FORGED, PACED_FRAMES_PER_S),
        "MQTT, a node's name": partial(publish, mqtt, ["attic"], FORGED, PACED_FRAMES_PER_S),
        "MQTT, flat out": partial(publish, mqtt, ["attic"], FORGED, math.inf),
        "MQTT, 16 KB each": partial(publish, mqtt, ["attic"], b"\x13" * 16_000, math.inf),
        "HTTP, junk": partial(post, http, request("cellar", b"\x99" * 30)),
        "HTTP, 1 MB each": partial(post, http, request("cellar", b"\x13" * 10**6)),
        "HTTP, stalled or forged": partial(hold, http, [fat_head, forged[0][:-1], *forged]),
    }


def await_deliveries(home: Home) -> None:
    """Until every node has caught up, and sends its readings one by one again."""
    now = time.time()
    query = """SELECT count(*) FROM (SELECT 1 FROM messages WHERE received_at > ?
        AND readings = 1 AND NOT resend GROUP BY boot_id HAVING count(*) >= 5)"""
    while time.time() < now + 90:
        with database.reading(home.store_file) as db:
            if db.execute(query, (now * 1e6,)).fetchone()[0] >= len(NODES):
                return
        time.sleep(INTERVAL_S)
    sys.exit("FAILED: a node no longer reports")


def longest_silence_s(home: Home, node: str, outcome: Outcome) -> float:
    """Between one of its messages and the next, from the flood's start to the node's recovery."""
    with database.reading(home.store_file) as db:
        query = """SELECT received_at / 1e6 FROM messages m JOIN boots b ON b.id = m.boot_id
            WHERE node = ? AND received_at / 1e6 > ? ORDER BY m.id"""
        times = [at for (at,) in db.execute(query, (node, outcome.began_at))]
    return float(max(b - a for a, b in itertools.pairwise([outcome.began_at, *times])))


def show(home: Home, outcome: Outcome) -> None:
    refusals_ms = [1000 * each for each in outcome.refusals_s]
    refusal = f"{statistics.median(refusals_ms):.0f}/{max(refusals_ms):.0f}" if refusals_ms else ""
    silences = "/".join(f"{longest_silence_s(home, node, outcome):.1f}" for node in NODES)
    peaks = f"{outcome.serve_mib:.0f}/{outcome.broker_mib:.0f}"
    print(ROW.format(outcome.name, outcome.sent, refusal, silences, peaks), flush=True)


def run(home: Home) -> list[str]:
    for name, transport in NODES.items():
        home.add_node(name, {"transport": transport, "interval_s": INTERVAL_S, "backlog": BACKLOG})
    peaks_mib = []
    with ExitStack() as stack:
        serve = stack.enter_context(ServeProcess(home))
        ports = serve.await_ready()
        (mosquitto,) = serve.process.children()
        serve_peak, broker_peak = PeakMemory(serve.process), PeakMemory(mosquitto)
        for name in NODES:
            words = "node", "run", name, "--runtime", "cpython", "--json", "--home", "."
            stack.enter_context(running([*SEALMOTE, *words], home.folder))
        await_deliveries(home)
        print(ROW.format("flood", "sent", "refusal, ms", "silence, s", "peak, MiB"))
        print(ROW.format("", "", "median/most", "MQTT/HTTP", "serve/broker"))
        named = floods(ports["mqtt_port"], ports["http_port"])
        for names in (named, REPEATED):
            for name in names:
                named[name](outcome := Outcome(name))
                await_deliveries(home)
                outcome.serve_mib, outcome.broker_mib = serve_peak.mib, broker_peak.mib
                show(home, outcome)
            peaks_mib.append(serve_peak.mib)
    with database.reading(home.store_file) as db:
        query = "SELECT count(*), max(seq) + 1 - count(*) FROM readings GROUP BY boot_id"
        stored, lost = map(sum, zip(*db.execute(query), strict=True))
        refused = dict(db.execute("SELECT cause, sum(frames) FROM rejections GROUP BY cause"))
    print(f"stored {stored}, lost {lost}; refused by the observer: {refused}")
    faults = {
        f"{lost} readings were lost": lost,
        "memory grew in the second round": peaks_mib[1] - peaks_mib[0] > LEVEL_MIB,
    }
    return [fault for fault, happened in faults.items() if happened]


def main() -> None:
    if sys.platform != "linux" or not find_mosquitto():
        sys.exit("this needs Linux and Mosquitto; run `make setup`")
    if raise_file_limit() < 2 * STALLED:
        sys.exit(f"this needs {2 * STALLED} open files; raise `ulimit -Hn`")
    with tempfile.TemporaryDirectory() as folder:
        settings = "[serve]\nhttp_port = 0\nmqtt_port = 0\n[dashboard]\nenabled = false\n"
        if faults := run(Home.create(Path(folder).resolve(), settings)):
            sys.exit("FAILED: " + "; ".join(faults))
    print("passed")


if __name__ == "__main__":
    main()
