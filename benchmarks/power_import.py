"""The time and memory of `sealmote power import`, at a million rows of CSV and ten times that."""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path

from children import run_sealmote
from sealmote.home.folder import Home

SECONDS = 1000  # of 1,000 rows each
GROWTH = 10
MOST_MEMORY_GROWTH = 1.25
WATTS = 5.12 * 0.1  # the current alternates between 0.05 A and 0.15 A


def measure(seconds: int, under: Path) -> int:
    """Prints the figures, and returns the command's peak resident bytes."""
    one_second = "".join(f"@.{ms:03},5.12,{50 + ms % 2 * 100}.0\n" for ms in range(1000))
    with tempfile.TemporaryDirectory(dir=under) as folder:
        home, log = Home.create(Path(folder)), Path(folder, "log.csv")
        with log.open("w") as file:
            file.write("Time (s),Voltage (V),Current (mA)\n")
            file.writelines(one_second.replace("@", str(second)) for second in range(seconds))
        run = run_sealmote("power", "import", log, "--json", "--home", folder)
        log_bytes, store_bytes = log.stat().st_size, home.power_file.stat().st_size
    result = json.loads(run.output)
    expected_wh = WATTS * (seconds - 0.001) / 3600
    if result["rows"] != seconds * 1000 or not math.isclose(result["wh"], expected_wh):
        sys.exit(f"wrong totals: {result}")
    print(
        f"{result['rows']:>10,} rows, {log_bytes / 1e6:.0f} MB:"
        f" {run.cpu_s:.1f} s of CPU, {run.elapsed_s:.1f} s elapsed,"
        f" {run.peak_bytes / 1e6:.0f} MB at the peak, {store_bytes / 1e6:.1f} MB stored",
        flush=True,
    )
    return run.peak_bytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--under", type=Path, default=tempfile.gettempdir(), metavar="DIR")
    under = parser.parse_args().under
    small, large = measure(SECONDS, under), measure(SECONDS * GROWTH, under)
    if large > small * MOST_MEMORY_GROWTH:
        sys.exit("memory grew with the log")


if __name__ == "__main__":
    main()
