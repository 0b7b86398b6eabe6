"""How fast each output catches up, in how much memory, and what the outputs cost an observer."""

import multiprocessing
import sys
import tempfile
import threading
import time
import urllib.request
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median

import psutil

import dashboard
from sealmote.home.folder import Home
from sealmote.home.serve_process import ServeProcess
from sealmote.lab.bench.load.fleet import Fleet, enrol
from sealmote.net.mqtt import Broker, new_client
from sealmote.outputs.following import Follower
from sealmote.outputs.forwarding import outputs_of
from sealmote.outputs.postgres.schema import one
from sealmote.store import cursors, database, summaries
from sealmote.support.listening import raise_file_limit
from servers import MosquittoServer, PostgresServer

LEAST_READINGS_A_SECOND = 20_000
MOST_RISE = 1.5
_BACKLOGS = 100_000, 1_000_000
_NODES, _SECONDS = 1000, 15  # with one scrape, as Prometheus's example settings have it
_ROUNDS = 5  # a shared computer's speed can halve within a minute, so the homes take turns
_ON_THEIR_WAY = 2  # of a node's readings, at the end of a run
_BASE = "serve = {http_port = 0, mqtt_port = 0}\ndashboard.port = 0\n"


def catch_up(folder: Path, name: str) -> tuple[float, float]:
    """In a process of its own. Returns the seconds, and the peak MB."""
    home = Home(folder)
    (output,) = (each for each in outputs_of(home) if each.name == name)
    began = time.monotonic()
    Follower(home, output, threading.Event()).run(until_caught_up=True)
    seconds = time.monotonic() - began
    # Not getrusage, whose peak a process inherits from its parent.
    _, peak_kb = Path("/proc/self/status").read_text().split("VmHWM:")
    return seconds, int(peak_kb.split()[0]) / 1024


def catching_up(home: Home, readings: int) -> dict[str, tuple[float, float]]:
    shape = {"nodes": 1000, "each": 10**9, "rounds": readings // 1000, "step": 10**7}
    with closing(database.open_for_writing(home.store_file)) as db:
        db.executescript(dashboard.FILL.format(**shape, now=time.time_ns() // 1000))
        summaries.catch_up(db)
        cursors.keep_only(db, ["postgres", "feed"])
    found = {}
    for name in "postgres", "feed":
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            seconds, peak_mb = pool.apply(catch_up, (home.folder, name))
        found[name] = readings / seconds, peak_mb
        print(
            f"{name}, {readings:,} behind: {readings / seconds:,.0f} a second, in {peak_mb:.0f} MB"
        )
    return found


@contextmanager
def counting_deliveries(pg: PostgresServer, port: int) -> Iterator[Callable[[], Counter[str]]]:
    """Yields what gives the readings that each output has delivered, for one node.

    On the broker it hears only that node, since the load shares this process.
    """
    heard = Counter[str]()
    feed, states = "readings/node-0", "sealmote/+/node-0/state"
    client = new_client(Broker("127.0.0.1", port, "the outputs' broker"), "counter")
    client.message_callback_add(feed, lambda *_: heard.update(["feed"]))
    client.message_callback_add(states, lambda *_: heard.update(["home_assistant"]))
    client.connect("127.0.0.1", port)
    client.subscribe([(feed, 0), (states, 0)])
    client.loop_start()

    def delivered() -> Counter[str]:
        with pg.connect() as db:
            query = "SELECT count(*) FROM sealmote.reading_rows WHERE node = 'node-0'"
            return heard + Counter(postgres=one(db, query))

    try:
        yield delivered
    finally:
        client.disconnect()
        client.loop_stop()


def cpu_us_for_a_frame(
    home: Home, outputs: Collection[str], delivered: Callable[[], Counter[str]]
) -> tuple[float, float]:
    """Of the observer's process, and of the outputs'. It exits if one of those outputs was idle."""
    keys = enrol(home, _NODES, 1)
    with ServeProcess(home) as serve, ExitStack() as stack:
        url = serve.await_ready()["dashboard"] + "metrics"
        fleet = stack.enter_context(closing(Fleet(home, keys)))
        fleet.run(10)
        pythons = [serve.process, *(p for p in serve.process.children() if "python" in p.name())]

        def used() -> list[float]:
            return [sum(psutil.Process(p.pid).cpu_times()[:2]) for p in pythons] + [0]

        earlier, before, taken = delivered(), used(), sum(fleet.taken())
        scraper = stack.enter_context(ThreadPoolExecutor())
        scrape = scraper.submit(lambda: urllib.request.urlopen(url).read()) if outputs else None
        fleet.run(_SECONDS)
        frames = sum(fleet.taken()) - taken
        observer, forwarder, *_ = (
            1e6 * (b - a) / frames for a, b in zip(before, used(), strict=True)
        )
        sent = delivered() - earlier
        for name in outputs:
            if sent[name] < frames // _NODES - _ON_THEIR_WAY:
                sys.exit(f"{name} delivered {sent[name]} of a node's {frames // _NODES} readings")
        if scrape and b'node="node-0"' not in scrape.result():
            sys.exit("/metrics showed no node")
    return observer, forwarder


def measure(folder: Path, pg: PostgresServer, broker_port: int, hook_port: int) -> bool:
    broker = f'{{host = "127.0.0.1", port = {broker_port}}}'
    followers = f'postgres.dsn = "{pg.dsn()}"\nfeed = {broker}\n'
    alerts = f'alerts.url = "http://127.0.0.1:{hook_port}/"\n'

    def home_with(settings: str) -> Home:
        home = Home.create(Path(tempfile.mkdtemp(dir=folder)), _BASE + settings)
        home.secrets_file.write_text(f'postgres_password = "{pg.password}"\n')
        return home

    small, large = (catching_up(home_with(followers), readings) for readings in _BACKLOGS)
    passed = all(
        rate >= LEAST_READINGS_A_SECOND and peak_mb <= 1.1 * small[name][1]
        for name, (rate, peak_mb) in large.items()
    )
    kinds = {
        "no output": ("", []),
        "PostgreSQL, the feed, alerts and /metrics": (followers + alerts, ["postgres", "feed"]),
        "those and Home Assistant": (
            f"{followers}{alerts}home_assistant = {broker}\n",
            ["postgres", "feed", "home_assistant"],
        ),
    }
    runs: dict[str, list[tuple[float, float]]] = {what: [] for what in kinds}
    with counting_deliveries(pg, broker_port) as delivered:
        for _ in range(_ROUNDS):
            for what, (settings, outputs) in kinds.items():
                runs[what].append(cpu_us_for_a_frame(home_with(settings), outputs, delivered))
    alone = median(observer for observer, _ in runs["no output"])
    for what, pairs in runs.items():
        observers, forwarders = zip(*pairs, strict=True)
        print(
            f"with {what}: {median(observers):.0f} us for a frame"
            f" ({min(observers):.0f} to {max(observers):.0f}),"
            f" and {median(forwarders):.0f} us in the outputs' own process"
        )
        passed &= median(observers) <= MOST_RISE * alone
    return passed


def main() -> bool:
    raise_file_limit()
    with (
        tempfile.TemporaryDirectory() as folder,
        PostgresServer() as pg,
        MosquittoServer() as broker,
        HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as hook,
    ):
        pg.start()
        broker.start()
        return measure(Path(folder), pg, broker.port, hook.server_port)


if __name__ == "__main__":
    sys.exit(not main())
