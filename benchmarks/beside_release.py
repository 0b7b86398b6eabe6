"""The observer's CPU and writes beside the first release's. Fails at a missed target."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any
from unittest import mock

from tools import released

from sealmote.lab.bench.load.measure import measure

# Nodes, seconds between a node's readings, and seconds of steady load. The busy run is long enough
# to take in two rounds of summaries.
_BUSY, _QUIET = (1000, 1, 85), (10, 1, 15)
_FIGURES = {
    "CPU for a frame at 1,000 nodes, us": lambda busy, _: _cpu_us(busy),
    "hold p99, ms": lambda busy, _: busy["hold_p99_us"] / 1e3,
    "a node's wait for its ACK p99, ms": lambda busy, _: busy["ack_wait_p99_us"] / 1e3,
    "peak memory, MB": lambda busy, _: busy["serve_peak_bytes"] / 1e6,
    "bytes written for a reading there": lambda busy, _: _bytes(busy, "handed"),
    "the same in whole blocks": lambda busy, _: _bytes(busy, "written"),
    "bytes written for a reading at 10 nodes": lambda _, quiet: _bytes(quiet, "handed"),
    "that in whole blocks": lambda _, quiet: _bytes(quiet, "written"),
    "readings lost": lambda busy, quiet: busy["lost"] + quiet["lost"],
}


def _cpu_us(result: dict[str, Any]) -> Any:
    return result["serve_cpu_us_per_s"] / result["frames_per_s"]


def _bytes(result: dict[str, Any], kind: str) -> Any:
    return result[f"{kind}_bytes_per_s"] / result["readings_per_s"]


def _figures(under: Path) -> list[float]:
    busy, quiet = (measure(under, *run, restart=False) for run in (_BUSY, _QUIET))
    return [figure(busy, quiet) for figure in _FIGURES.values()]  # type: ignore[no-untyped-call]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--under", type=Path, required=True, help="a folder on the disk to use")
    under = parser.parse_args().under
    with mock.patch.dict(os.environ, PYTHONPATH=released.python_path()):
        before = _figures(under)
    limits = before[0] / 2, 50, 50, 150, 1500, 1500, 8000, 8000, 0
    print(f"| | {released.COMMIT} | now | at most |\n| --- | ---: | ---: | ---: |")
    rows = list(zip(_FIGURES, before, _figures(under), limits, strict=True))
    for name, *figures in rows:
        print("|", " | ".join([name, *(f"{each:,.0f}" for each in figures)]), "|")
    if missed := [name for name, _, now, limit in rows if now > limit]:
        sys.exit(f"targets missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
