"""Runs `sealmote demo faults` for many seeds and lengths, several at once: they mostly wait."""

import argparse
import json
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from children import SEALMOTE

_SECONDS = (24, 1, 5, 12, 40)  # taken in turn


def run(seed: int) -> Counter[str]:
    seconds = _SECONDS[seed % len(_SECONDS)]
    words = ["demo", "faults", "--seed", str(seed), "--seconds", str(seconds), "--json"]
    began = time.monotonic()
    result = subprocess.run([*SEALMOTE, *words], capture_output=True, text=True, check=False)
    counts = Counter(runs=1, failed=bool(result.returncode))
    if result.stdout:
        summary = json.loads(result.stdout)
        counts.update({key: summary[key] for key in ("taken", "stored", "lost", "surplus")})
        counts.update(
            "not struck" if fault["struck_s"] is None else fault["kind"]
            for fault in summary["faults"]
        )
    verdict = f"FAILED\n{result.stderr}" if result.returncode else "each stored once"
    print(
        f"seed {seed}, {seconds} s, done in {time.monotonic() - began:.0f} s:"
        f" {counts['taken']} readings, {verdict}",
        flush=True,
    )
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=5)
    options = parser.parse_args()
    total: Counter[str] = Counter()
    with ThreadPoolExecutor(options.at_once) as pool:
        for counts in pool.map(run, range(options.first, options.first + options.seeds)):
            total.update(counts)
    print(", ".join(f"{key}: {int(count)}" for key, count in total.items()))
    sys.exit(bool(total["failed"]))


if __name__ == "__main__":
    main()
