"""The time and memory of a whole `sealmote report`, at 1.5 million messages and ten times that."""

import argparse
import json
import shutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from children import run_sealmote

ROWS = 1_500_000
GROWTH = 10
MOST_CPU_S = 30
MOST_BYTES = 10**9
BYTES_A_ROW = 100  # on disk, with room to spare
BLOCKS = 12
NODES = {
    f"node-{mhz}": {"machine": "esp32", "cpu_mhz": mhz, "runtime": "emulated"}
    for mhz in (80, 160, 240, 700, 900, 1200)
}


def measure(rows: int, under: Path) -> tuple[float, int]:
    """Prints the figures, and returns the command's CPU seconds and peak resident bytes."""
    synthetic = import_module("host.lab.report.synthetic")
    cells = synthetic.CONTROLS + synthetic.PAPER
    each = -(-rows // (len(cells) * len(NODES) * BLOCKS)) + synthetic.WARMUP_MESSAGES
    with tempfile.TemporaryDirectory(dir=under) as folder:
        home = synthetic.home(Path(folder), cells=cells, nodes=NODES, blocks=BLOCKS, messages=each)
        run = run_sealmote("report", "--json", "--home", home.folder)
    analysed = sum(cell["messages"] for cell in json.loads(run.output)["cells"])
    if analysed < rows:
        sys.exit(f"only {analysed:,} of {rows:,} messages were analysed")
    print(
        f"{analysed:>10,} messages: {run.cpu_s:.1f} s of CPU, {run.elapsed_s:.1f} s elapsed,"
        f" {run.peak_bytes / 1e6:.0f} MB at the peak",
        flush=True,
    )
    return run.cpu_s, run.peak_bytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--under", type=Path, default=tempfile.gettempdir(), metavar="DIR")
    under = parser.parse_args().under
    needed = ROWS * GROWTH * BYTES_A_ROW
    if not under.is_dir() or shutil.disk_usage(under).free < needed:
        sys.exit(f"{under} must be a folder with {needed / 1e9:.1f} GB free; give another")
    sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))  # for its synthetic home
    cpu_s, peak = measure(ROWS, under)
    if cpu_s >= MOST_CPU_S or peak >= MOST_BYTES:
        sys.exit(f"over the limit of {MOST_CPU_S} s and {MOST_BYTES / 1e9:.0f} GB")
    larger_cpu_s, larger_peak = measure(ROWS * GROWTH, under)
    if larger_cpu_s > GROWTH * cpu_s or larger_peak >= MOST_BYTES:
        sys.exit("the cost grew faster than the rows, or memory passed its limit")


if __name__ == "__main__":
    main()
