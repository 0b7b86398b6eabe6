"""Prints the table of docs/figures.md, and fails if a target is missed."""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from sealmote.cli.bench_observer import rows
from sealmote.lab.bench.load.measure import measure

# Nodes at a reading a second, and seconds of steady load. The first is held to the targets.
_RUNS = (1000, 120), (4000, 10), (7000, 10), (10_000, 10)
_LIMITS = {"lost": 1, "hold_p99_us": 50_000, "serve_peak_bytes": 150_000_000, "back_s": 30}
_PROFILED = 1000, 15
_SAMPLING = "--subprocesses --idle --nonblocking --rate 100"
# A sample belongs to the first part that has a function on its stack.
_PARTS = {
    "commit": ("Writer.transaction",),
    "SQL statements": ("Writer.",),
    "handshakes": ("Receiver.consume_hello",),
    "opening and sealing frames": ("Receiver.", "Delivery."),
    "key files and settings": ("Roster.",),
    "queueing replies": ("Client.", "BulkClient."),
    "estimating delay": ("Exchanges.",),
}


def profile(under: Path) -> Counter[str]:
    """Samples the observer's worker while it has frames, by the clock, so that waits count."""
    nodes, seconds = _PROFILED
    bench = f"-m sealmote bench observer --nodes {nodes} --seconds {seconds} --home".split()
    samples: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        stacks = Path(folder, "stacks.txt")
        spy = [Path(sys.executable).with_name("py-spy"), "record", *_SAMPLING.split()]
        command = [*spy, "-f", "raw", "-o", stacks, "--", sys.executable, *bench, under]
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
        if not stacks.exists():
            sys.exit(f"py-spy failed: {result.stderr.strip()}")
        for line in stacks.read_text().splitlines():
            stack, _, count = line.rpartition(" ")
            if ";Observer.handle " in stack:
                found = (p for p, marks in _PARTS.items() if any(f";{m}" in stack for m in marks))
                samples[next(found, "the rest")] += int(count)
    return samples


def print_table(results: list[dict[str, Any]], samples: Counter[str]) -> None:
    columns = [dict(rows(result)) for result in results]
    lines = [[figure, *(column[figure] for column in columns)] for figure in columns[0]]
    lines.insert(1, ["---", *["---:"] * len(columns)])
    for part, count in samples.most_common():
        share = f"{100 * count / samples.total():.0f}"
        lines.append([f"worker's time, %: {part}", share, *[""] * (len(columns) - 1)])
    for line in lines:
        print("|", " | ".join(line), "|")
    print("\n{cores} cores, {file_system}, {broker}. The nodes are simulated.".format(**results[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--under", type=Path, required=True, help="a folder on the disk to use")
    under = parser.parse_args().under
    results: list[dict[str, Any]] = []
    for nodes, seconds in _RUNS:
        print(f"{nodes:,} nodes for {seconds} s", file=sys.stderr)
        results.append(measure(under, nodes, 1, seconds, restart=not results))
    print_table(results, profile(under))
    held = results[0]
    if missed := [key for key, limit in _LIMITS.items() if held[key] is None or held[key] >= limit]:
        sys.exit(f"targets missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
