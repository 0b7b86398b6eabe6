"""Free heap on the emulated ESP8266, in all 48 combinations. Fails if it is low or not level."""

import argparse
import asyncio
import itertools
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.home.settings import Agreement, Cipher, Curve, Transport
from sealmote.nodes import launch
from sealmote.serve import hosting

LEAST_FREE_BYTES, LEAST_WITH_MLKEM_BYTES = 12 * 1024, 8 * 1024
# Counters that outgrow a small integer take a few 16-byte blocks, once.
LEVEL_BYTES = 256

# Collects after every step, so it also sees the moments when a handshake is in flight. A bound
# method runs in a C frame of its own, so what a step leaves there cannot keep garbage alive.
PROBE = """
import gc
from sealnode import settings, start
def probe():
    given = settings.load()
    board = start.find_board(given)
    node, least = start.Node(given, board), [1 << 20] * 4
    step = node.step
    while not node.sampler.finished:
        step()
        gc.collect()
        quarter = min(4 * node.sampler.taken // given["count"], 3)
        least[quarter] = min(least[quarter], gc.mem_free())
    print(least)
probe()
"""


def measure(home: Home, name: str, readings: int) -> list[int]:
    """The least free bytes in each quarter of the run."""
    limits = launch.Limits(interval_s=0, count=readings)
    folder, command = launch.prepare(home, name, Runtime.ESP8266, limits)
    printed = subprocess.check_output([*command, "-c", PROBE], cwd=folder, text=True)
    return list(json.loads(printed.splitlines()[-1]))


async def measure_all(home: Home, readings: int, only: str) -> bool:
    passed = True
    print(f"{'least free bytes in each quarter of':35} {readings} readings (emulated)")
    async with hosting(home, home.settings().serve):
        for words in itertools.product(Transport, Agreement, Curve, Cipher):
            keys = ("transport", "agreement", "curve", "cipher")
            name = "-".join(word[-8:] for word in words)
            if only not in " ".join(words):
                continue
            home.add_node(name, {key: str(word) for key, word in zip(keys, words, strict=True)})
            least = await asyncio.to_thread(measure, home, name, readings)
            floor = LEAST_WITH_MLKEM_BYTES if Curve.X25519_MLKEM768 in words else LEAST_FREE_BYTES
            good = min(least) >= floor and min(least[:2]) - least[3] <= LEVEL_BYTES
            print(f"{' '.join(words):35}", *least, "" if good else "FAILED", flush=True)
            passed &= good
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=2000)
    parser.add_argument("--only", default="", help="combinations with these words, in order")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Home.create(Path(folder), "[serve]\nhttp_port = 0\nmqtt_port = 0\n")
        sys.exit(not asyncio.run(measure_all(home, given.readings, given.only)))


if __name__ == "__main__":
    main()
