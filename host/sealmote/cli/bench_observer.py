"""`sealmote bench observer`."""

import signal
from pathlib import Path
from typing import Annotated, Any

from rich.console import Console

from . import tables
from .options import HERE, JsonOption, option, seconds
from .output import print_json


def observer(
    nodes: Annotated[int, option("N", "How many to simulate.", min=1)] = 1000,
    interval_s: Annotated[
        float, seconds("--interval", "Between a node's readings.", 0.01, 3600)
    ] = 1,
    steady_s: Annotated[float, seconds("--seconds", "Of steady load.", 0.1, 86_400)] = 30,
    home: Annotated[Path, option("DIR", "Work on this folder's disk, and leave nothing.")] = HERE,
    as_json: JsonOption = False,
) -> None:
    """Load a throw-away `serve` with simulated nodes, then restart it under them."""
    from ..lab.bench.load.measure import measure

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the home is removed
    with Console(stderr=True).status(f"Running {nodes:,} simulated nodes"):
        result = measure(home, nodes, interval_s, steady_s)
    if as_json:
        print_json(result)
        return
    tables.show("figure", "value", rows=rows(result))
    print(f"Simulated nodes on loopback, through {result['broker']}.")
    if result["file_system"] in ("tmpfs", "ramfs"):
        print("The store was in memory, where a commit is free; give --home a folder on a disk.")


def rows(result: dict[str, Any]) -> list[tuple[str, str]]:
    def figures(*keys: str, places: int = 0, scale: float = 1) -> str:
        return " / ".join(tables.number(result[key], places, scale) for key in keys)

    def percentiles(name: str) -> str:
        return figures(f"{name}_p50_us", f"{name}_p99_us", places=1, scale=1e-3)

    def each(key: str, count: str) -> str:
        return tables.number(result[key] / result[count] if result[key] and result[count] else None)

    written = (each(f"{kind}_bytes_per_s", "readings_per_s") for kind in ("handed", "written"))
    return [
        ("nodes", figures("nodes")),
        ("steady load, s", f"{result['seconds']:g}"),
        ("readings taken", figures("taken")),
        ("readings stored", figures("stored")),
        ("readings lost", figures("lost")),
        ("readings a second", figures("readings_per_s")),
        ("frames a second", figures("frames_per_s")),
        ("frames resent", figures("resent_frames")),
        ("hold p50 / p99, ms", percentiles("hold")),
        ("wait for an ACK p50 / p99, ms", percentiles("ack_wait")),
        ("serve / busiest thread, % of a core", figures("serve_cpu_pct", "busiest_thread_cpu_pct")),
        ("broker / generator, % of a core", figures("broker_cpu_pct", "generator_cpu_pct")),
        ("serve's CPU for a frame, us", each("serve_cpu_us_per_s", "frames_per_s")),
        ("serve's peak memory, MB", figures("serve_peak_bytes", scale=1e-6)),
        ("written to disk, MB a second", figures("written_bytes_per_s", places=1, scale=1e-6)),
        ("bytes for a reading, as written / in whole blocks", " / ".join(written)),
        ("all heard after starting at once, s", figures("start_s", places=1)),
        ("all back after serve restarts, s", figures("back_s", places=1)),
    ]
