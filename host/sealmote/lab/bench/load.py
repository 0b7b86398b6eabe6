"""Loads a real `serve` with simulated nodes: all start at once, run, and ride out its restart."""

import math
import os
import sqlite3
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from ...home.folder import Home
from ...net.broker import find_mosquitto
from ...store import database
from ...support.clocks import wall_clock_us
from ...support.errors import UserError
from ...support.listening import raise_file_limit, reserved
from .load_fleet import Fleet, enrol
from .load_serve import Served, file_system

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
            stored = db.execute("SELECT count(*) FROM readings").fetchone()[0]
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
                **_traffic(db, window),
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
        self._served = stack.enter_context(closing(Served(home, self._port)))
        self.broker = self._served.await_ready()
        self._fleet = stack.enter_context(closing(Fleet(home, keys)))
        self.peak_bytes: int | None = None

    def await_every_node(self, since: float | None = None) -> float | None:
        """The seconds until each has had a new reading acknowledged, if that comes to pass."""
        since = since or time.monotonic()
        delivered = self._fleet.delivery_of([count + 1 for count in self._fleet.taken()])
        met = self._run(self._patience_s, delivered)
        return round(time.monotonic() - since, 2) if met else None

    def steady(self, seconds: float) -> dict[str, Any]:
        """Gives what was used meanwhile. CPU is as a share of one core."""
        totals: dict[str, tuple[Callable[[], float | None], int]] = {
            "serve_cpu_pct": (self._served.cpu_s, 100),
            "broker_cpu_pct": (self._served.broker_cpu_s, 100),
            "generator_cpu_pct": (time.process_time, 100),
            "written_bytes_per_s": (self._served.written_bytes, 1),
        }
        began, before = time.monotonic(), {name: read() for name, (read, _) in totals.items()}
        threads = self._served.thread_cpu_s()
        self._run(seconds, lambda: False)
        elapsed_s = time.monotonic() - began
        used: dict[str, Any] = dict.fromkeys(totals)
        for name, (read, scale) in totals.items():
            if (first := before[name]) is not None and (last := read()) is not None:
                used[name] = round(scale * (last - first) / elapsed_s)
        spent = [s - threads.get(name, 0) for name, s in self._served.thread_cpu_s().items()]
        used["busiest_thread_cpu_pct"] = round(100 * max(spent) / elapsed_s) if spent else None
        return used

    def restart(self) -> float | None:
        """The broker goes with `serve`, so every connection and every session is lost."""
        self._note_peak()
        since = time.monotonic()
        self._served.interrupt()
        if not self._fleet.run(_PATIENCE_S, self._served.has_ended):
            return None
        self._served = self._stack.enter_context(closing(Served(self._home, self._port)))
        return self.await_every_node(since)

    def finish(self) -> int:
        """Gives the readings taken, by the nodes' own count."""
        self._fleet.stop_sampling()
        self._run(_DRAIN_S, self._fleet.is_drained)
        self._note_peak()
        return sum(self._fleet.taken())

    def _run(self, seconds: float, until: Callable[[], bool]) -> bool:
        met = self._fleet.run(seconds, lambda: self._served.has_ended() or until())
        self._served.check()
        return met

    def _note_peak(self) -> None:
        self.peak_bytes = max(self.peak_bytes or 0, self._served.peak_bytes() or 0) or None


def _traffic(db: sqlite3.Connection, window: tuple[int, int]) -> dict[str, int | None]:
    """Of the frames that arrived in the window. A frame's times are stored with the next one."""
    within = "FROM messages WHERE received_at BETWEEN ? AND ?"
    frames, readings, resends, timed = db.execute(
        f"SELECT count(*), total(readings), total(resend), count(hold_us) {within}", window
    ).fetchone()
    seconds = (window[1] - window[0]) / 1e6
    found: dict[str, int | None] = {
        "frames_per_s": round(frames / seconds),
        "readings_per_s": round(readings / seconds),
        "frames": frames,
        "resent_frames": int(resends),
        "timed_frames": timed,
    }
    for name, column in (("hold", "hold_us"), ("ack_wait", "round_us")):
        query = f"SELECT {column} {within} AND hold_us IS NOT NULL ORDER BY 1"
        times = [us for (us,) in db.execute(query, window)]
        for rank in (50, 99):
            nearest = math.ceil(timed * rank / 100) - 1
            found[f"{name}_p{rank}_us"] = times[nearest] if times else None
    return found
