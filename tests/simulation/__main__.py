"""Runs seed after seed on every core, until so many readings have been acknowledged."""

import argparse
import logging
import multiprocessing
import sys
import traceback
from collections import Counter

from . import world

_FAULTY_S = 1200  # past the wrap of a board's stopwatch
_QUICK_S = 0.02


def run(seed):
    logging.disable()
    try:
        return seed, world.run(seed, _FAULTY_S, _QUICK_S)
    except Exception:
        return seed, traceback.format_exc()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=10_000_000)
    parser.add_argument("--seed", type=int, default=0, help="the first")
    options, totals = parser.parse_args(), Counter()
    with multiprocessing.Pool() as pool:
        for seed, result in pool.imap(run, range(options.seed, options.seed + 10_000)):
            if isinstance(result, str):
                sys.exit(f"{result}To see it again: make simulate SEED={seed} READINGS=1")
            totals += result + Counter(seeds=1)
            print(f"seed {seed}: {totals['acknowledged']:,} acknowledged so far", flush=True)
            if totals["acknowledged"] >= options.readings:
                break
    print(
        *(f"{count:>12,} {name.replace('_', ' ')}" for name, count in totals.most_common()),
        sep="\n",
    )
