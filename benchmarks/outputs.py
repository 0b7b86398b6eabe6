"""How fast each output catches up, in how much memory, and what the outputs cost an observer."""

import asyncio
import multiprocessing
import sys
import tempfile
import threading
import time
import urllib.request
from contextlib import ExitStack, closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import psutil

import dashboard
from sealmote.home.folder import Home
from sealmote.home.serve_process import ServeProcess
from sealmote.lab.bench.load.fleet import Fleet, enrol
from sealmote.net.broker import own_broker
from sealmote.outputs.following import Follower
from sealmote.outputs.forwarding import outputs_of
from sealmote.store import cursors, database, summaries
from sealmote.support.listening import raise_file_limit
from servers import PostgresServer

LEAST_READINGS_A_SECOND = 20_000
MOST_RISE = 1.5
_BACKLOGS = 100_000, 1_000_000
_NODES, _SECONDS, _SCRAPE_S = 1000, 45, 15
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


def cpu_us_for_a_frame(home: Home, is_scraped: bool) -> tuple[float, float]:
    """Of the observer's process, and of the outputs'."""
    keys = enrol(home, _NODES, 1)
    with ServeProcess(home) as serve, ExitStack() as stack:
        url = serve.await_ready()["dashboard"] + "metrics"
        fleet = stack.enter_context(closing(Fleet(home, keys)))
        fleet.run(10)
        pythons = [serve.process, *(p for p in serve.process.children() if "python" in p.name())]

        def used() -> list[float]:
            return [sum(psutil.Process(p.pid).cpu_times()[:2]) for p in pythons] + [0]

        before, taken = used(), sum(fleet.taken())
        for _ in range(_SECONDS // _SCRAPE_S):
            if is_scraped:
                threading.Thread(target=lambda: urllib.request.urlopen(url).read()).start()
            fleet.run(_SCRAPE_S)
        frames = sum(fleet.taken()) - taken
        observer, outputs, *_ = (
            1e6 * (b - a) / frames for a, b in zip(before, used(), strict=True)
        )
    return observer, outputs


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
    alone, _ = cpu_us_for_a_frame(home_with(""), is_scraped=False)
    print(f"with no output, the observer takes {alone:.0f} us for a frame")
    for what, settings in {
        "PostgreSQL, the feed, alerts and /metrics": followers + alerts,
        "those and Home Assistant": f"{followers}{alerts}home_assistant = {broker}\n",
    }.items():
        observer, outputs = cpu_us_for_a_frame(home_with(settings), is_scraped=True)
        print(f"with {what}: {observer:.0f} us, and the outputs' own process {outputs:.0f} us")
        passed &= observer <= MOST_RISE * alone
    return passed


async def main() -> bool:
    raise_file_limit()
    with (
        tempfile.TemporaryDirectory() as folder,
        PostgresServer() as pg,
        HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as hook,
    ):
        pg.start()
        async with own_broker("127.0.0.1", 0) as broker:
            return measure(Path(folder), pg, broker.port, hook.server_port)


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
