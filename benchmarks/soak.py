"""72 hours' worth of readings from one emulated ESP8266, at full speed, through Mosquitto.

Fails if a reading is lost or stored twice, or if memory is not level on the node or the observer.
"""

import argparse
import json
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from children import running
from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.home.serve_process import ServeProcess
from sealmote.net.broker import find_mosquitto
from sealmote.nodes import launch
from sealmote.store import database

READINGS = 72 * 3600
SAMPLES = 400
NODE = "soak"
BLOCK_BYTES = 16  # MicroPython's unit of allocation
# Counters that outgrow a small integer take a few blocks, once.
LEVEL_HEAP_BYTES = 256
# What is alive at a sample lies anywhere in the heap, so the largest gap moves without any leak.
LEVEL_BLOCK_BYTES = 2048
# Over the last half of a full run, this is 8 bytes a reading: less than any Python object.
LEVEL_RESIDENT_KIB = 1024

# The node's own loop, with a look at the heap from time to time. mem_info can only print.
PROBE = """
import gc, json, micropython
from sealnode import settings, start
class Probed(start.Node):
    due = 1
    def step(self):
        super().step()
        if self.sampler.taken >= self.due:
            self.due += %d
            gc.collect()
            print("taken:", self.sampler.taken)
            micropython.mem_info()
def probe():
    given = settings.load()
    node = Probed(given, start.find_board(given))
    node.run()
    print(json.dumps(node.summary()))
probe()
"""


class Sample(NamedTuple):
    taken: int
    free_bytes: int
    largest_block_bytes: int
    resident_kib: int


def run_node(
    home: Home, readings: int, observer: psutil.Process
) -> tuple[list[Sample], dict[str, Any]]:
    limits = launch.Limits(interval_s=0, count=readings)
    folder, command = launch.prepare(home, NODE, Runtime.ESP8266, limits)
    samples: list[Sample] = []
    summary: dict[str, Any] = {}
    taken = free = 0
    began = time.monotonic()
    with running([*command, "-c", PROBE % (readings // SAMPLES)], folder) as node:
        assert node.stdout
        for line in node.stdout:
            if found := re.match(r"taken: (\d+)", line):
                taken = int(found[1])
            elif found := re.match(r"GC: .* free: (\d+)", line):
                free = int(found[1])
            elif found := re.search(r"max free sz: (\d+)", line):
                resident_kib = observer.memory_info().rss // 1024
                samples.append(Sample(taken, free, int(found[1]) * BLOCK_BYTES, resident_kib))
                if len(samples) % (SAMPLES // 40) == 0:
                    show_progress(samples[-1], readings, time.monotonic() - began)
            elif line.startswith("{"):
                summary = json.loads(line)
            elif not line.startswith("stack:"):
                print("node:", line.rstrip(), flush=True)
    if not summary:
        sys.exit(f"FAILED: the node stopped after {taken} readings")
    print(f"{readings} readings in {time.monotonic() - began:.0f} s")
    return samples, summary


def show_progress(sample: Sample, readings: int, elapsed_s: float) -> None:
    rate = sample.taken / elapsed_s
    print(
        f"{sample.taken / readings:4.0%} {rate:5.0f} a second,"
        f" {(readings - sample.taken) / rate:4.0f} s left; free heap {sample.free_bytes},"
        f" largest block {sample.largest_block_bytes}, observer {sample.resident_kib} KiB",
        flush=True,
    )


def delivery_faults(home: Home, readings: int, summary: dict[str, Any]) -> list[str]:
    with database.reading(home.store_file) as db:
        query = "SELECT count(*), count(DISTINCT seq) FILTER (WHERE seq < ?) FROM readings"
        stored, distinct = db.execute(query, (readings,)).fetchone()
        resent = db.execute("SELECT count(*) FROM messages WHERE resend").fetchone()[0]
    lost, extra = readings - distinct, stored - distinct
    print(f"stored {stored}, lost {lost}, duplicated {extra}, frames resent {resent}")
    faults = {
        f"the node took {summary['taken']} readings": summary["taken"] != readings,
        f"{lost} readings were lost": lost,
        f"{extra} readings were duplicated": extra,
    }
    return [fault for fault, happened in faults.items() if happened]


def memory_faults(samples: list[Sample]) -> list[str]:
    """The observer's first quarter is left out, because SQLite's page cache fills in it."""
    quarters = [samples[n * len(samples) // 4 : (n + 1) * len(samples) // 4] for n in range(4)]
    free = [min(sample.free_bytes for sample in each) for each in quarters]
    block = [min(sample.largest_block_bytes for sample in each) for each in quarters]
    resident = [max(sample.resident_kib for sample in each) for each in quarters]
    print("in each quarter of the run (emulated):")
    print("  least free heap, bytes            ", *free)
    print("  least largest free block, bytes   ", *block)
    print("  observer's most resident memory, KiB", *resident)
    faults = {
        "the node's free heap fell": free[0] - free[3] > LEVEL_HEAP_BYTES,
        "the node's largest free block shrank": block[0] - block[3] > LEVEL_BLOCK_BYTES,
        "the observer's memory grew": resident[3] - resident[1] > LEVEL_RESIDENT_KIB,
    }
    return [fault for fault, happened in faults.items() if happened]


def soak(home: Home, readings: int) -> list[str]:
    home.add_node(NODE, {})
    with ServeProcess(home) as serve:
        serve.await_ready()
        samples, summary = run_node(home, readings, serve.process)
    return delivery_faults(home, readings, summary) + memory_faults(samples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readings", type=int, default=READINGS)
    parser.add_argument(
        "--under", type=Path, help="where the home goes; /dev/shm spares a sync for each reading"
    )
    options = parser.parse_args()
    if options.readings < SAMPLES:
        parser.error(f"--readings must be at least {SAMPLES}")
    if not find_mosquitto():
        parser.error("Mosquitto is not installed; run `make setup`")
    with tempfile.TemporaryDirectory(dir=options.under) as folder:
        home = Home.create(Path(folder).resolve(), "[serve]\nhttp_port = 0\nmqtt_port = 0\n")
        if faults := soak(home, options.readings):
            sys.exit("FAILED: " + "; ".join(faults))
    print("passed")


if __name__ == "__main__":
    main()
