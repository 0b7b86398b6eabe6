"""Loads a real `serve` with simulated nodes: all start at once, run, and ride out its restart."""

import os
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import psutil

from ....home.folder import Home
from ....home.serve_process import ServeProcess
from ....net.broker import find_mosquitto
from ....store import database
from ....store.traffic import reading_count, traffic
from ....support.clocks import wall_clock_us
from ....support.errors import UserError
from ....support.listening import raise_file_limit, reserved
from .fleet import Fleet, enrol
from .usage import Usage, file_system

_SETTINGS = "[serve]\nhttp_port = 0\nmqtt_port = 0\n\n[dashboard]\nport = 0\n"
_SPARE_FILES = 64
_PATIENCE_S = 60  # for every node to be heard, beyond one interval
_DRAIN_S = 30


def measure(
    under: Path, nodes: int, interval_s: float, seconds: float, *, restart: bool = True
) -> dict[str, Any]:
    """The home is made in `under`, for the sake of its disk, and is thrown away."""
    if not under.is_dir():
        raise UserError(f"{under} is not a folder; give --home one on the disk to be measured")
    if not find_mosquitto():
        raise UserError("this measures through Mosquitto; install it")
    if nodes > (most := raise_file_limit() - _SPARE_FILES):
        raise UserError(f"the limit on open files allows {most} nodes; raise it with `ulimit -n`")
    with tempfile.TemporaryDirectory(prefix="sealmote-load-", dir=under) as folder:
        home = Home.create(Path(folder), _SETTINGS)
        with ExitStack() as stack:
            run = _Run(stack, home, nodes, interval_s)
            start_s = run.await_every_node()
            began_at, used = wall_clock_us(), run.steady(seconds)
            window = began_at, wall_clock_us()
            run.await_every_node()  # whose frames bring the last times of the window
            back_s = run.restart() if restart else None
            taken = run.finish()
        with database.reading(home.store_file) as db:
            stored = reading_count(db)
            return {
                "simulated": True,
                "nodes": nodes,
                "interval_s": interval_s,
                "seconds": seconds,
                "broker": run.broker,
                "file_system": file_system(home.folder),
                "cores": os.cpu_count(),
                "taken": taken,
                "stored": stored,
                "lost": taken - stored,
                **traffic(db, window),
                **used,
                "serve_peak_bytes": run.peak_bytes,
                "start_s": start_s,
                "back_s": back_s,
            }


class _Run:
    def __init__(self, stack: ExitStack, home: Home, nodes: int, interval_s: float) -> None:
        self._stack = stack
        self._home = home
        self._patience_s = _PATIENCE_S + interval_s
        keys = enrol(home, nodes, interval_s)
        _, self._port = stack.enter_context(reserved("127.0.0.1", 0, "--mqtt-port"))
        self._serve = self._start_serve()
        self.broker = self._serve.await_ready()["broker"]
        self._fleet = stack.enter_context(closing(Fleet(home, keys)))
        self.peak_bytes = 0  # of `serve`'s resident memory, looked at 20 times a second

    def await_every_node(self, since: float | None = None) -> float | None:
        """The seconds until each has had a new reading acknowledged, if that comes to pass."""
        since = since or time.monotonic()
        delivered = self._fleet.delivery_of([count + 1 for count in self._fleet.taken()])
        met = self._run(self._patience_s, delivered)
        return round(time.monotonic() - since, 2) if met else None

    def steady(self, seconds: float) -> dict[str, Any]:
        """Gives what was used meanwhile."""
        usage = Usage(self._serve.process)
        self._run(seconds, lambda: False)
        return usage.rates()

    def restart(self) -> float | None:
        """The broker goes with `serve`, so every connection and every session is lost."""
        since = time.monotonic()
        self._serve.process.terminate()
        if not self._fleet.run(_PATIENCE_S, self._serve.has_ended):
            return None
        self._serve = self._start_serve()
        return self.await_every_node(since)

    def finish(self) -> int:
        """Gives the readings taken, by the nodes' own count."""
        self._fleet.stop_sampling()
        self._run(_DRAIN_S, self._fleet.is_drained)
        return sum(self._fleet.taken())

    def _start_serve(self) -> ServeProcess:
        return self._stack.enter_context(ServeProcess(self._home, "--mqtt-port", self._port))

    def _run(self, seconds: float, until: Callable[[], bool]) -> bool:
        def is_over() -> bool:
            with suppress(psutil.NoSuchProcess):
                self.peak_bytes = max(self.peak_bytes, self._serve.process.memory_info().rss)
            return self._serve.has_ended() or until()

        met = self._fleet.run(seconds, is_over)
        self._serve.check()
        return met
