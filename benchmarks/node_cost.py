"""The instructions that a node spends on the emulated ESP8266, its interpreter included."""

import argparse
import asyncio
import bisect
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealmote.serve import hosting

PLUGIN = Path(__file__).resolve().parents[1] / "build" / "profile.so"


class Job(NamedTuple):
    part: str  # "handshake", "sending", "reading", which is sending and the ACK, or "peer"
    repeats: int
    choices: dict[str, str]


JOBS = {
    "handshake-x25519": Job("handshake", 20, {"agreement": "ephemeral"}),
    "handshake-p521": Job("handshake", 4, {"agreement": "ephemeral", "curve": "p521"}),
    "handshake-hybrid": Job("handshake", 8, {"agreement": "ephemeral", "curve": "x25519-mlkem768"}),
    "sensor-to-socket-mqtt": Job("sending", 200, {}),
    "sensor-to-socket-http": Job("sending", 200, {"transport": "http"}),
    "reading-and-ack-mqtt": Job("reading", 200, {}),
    "reading-and-ack-http": Job("reading", 200, {"transport": "http"}),
    "plain-script-mqtt": Job("peer", 200, {}),
}

# The real node, on real sockets. Waits and the sensor's model are left out of the count, and the
# clock moves only when told to, so that a busy host changes nothing. The model measures only at
# first and then makes no garbage, so every collection is the node's own, and is counted.
PROBE = """
from emulator import pause_count, resume_count
from sealnode import node, settings, suite
from sealnode.boards.micropython import MicroPythonBoard
from sealnode.simulation import chip, weather
part, repeats = %r
class Bus:
    def read(self, register, buffer):
        pause_count()
        for at in range(len(buffer)):
            buffer[at] = model._registers[register - 0x80 + at]
        resume()
    def write(self, register, value):
        pause_count(); repeat < 0 and model.write(register, value); resume()
class Board(MicroPythonBoard):
    def now_ms(self):
        real_now_ms(self)
        return now
    def bus(self):
        return Bus()
    def ready(self, sock, writing, ms):
        global resume
        pause_count()
        real_ready(self, sock, writing, 60000)
        if part == "sending" and not writing:
            resume = pause_count
        resume()
        return real_ready(self, sock, writing, ms)
real_now_ms, real_ready = MicroPythonBoard.now_ms, MicroPythonBoard.ready
model, board, now, resume = chip.Chip(weather.Weather(1)), Board("emulated"), 0, pause_count
board.sleep_ms = lambda ms: None
given = settings.load()
suite.load(given)
running = node.Node(given, board)
for repeat in range(-2, repeats):
    if part == "handshake":
        running.sampler.poll(now)
    resume = resume_count if repeat >= 0 else pause_count
    resume(); running.step(); pause_count()
    resume = pause_count
    while running.sampler.backlog.held:
        assert part == "handshake" or repeat < 0
        running.step()
    now += 100
"""
PEER = Path(__file__).with_name("plain_script.py")


def symbols() -> list[tuple[int, str]]:
    elf = f"{Runtime.ESP8266.program()}.elf"
    listed = subprocess.check_output(["xtensa-lx106-elf-nm", "-n", elf], text=True).splitlines()
    return [(int(line[:8], 16), line[11:]) for line in listed if line[9] in "tT"]


def measure(home: Home, name: str) -> Counter[str]:
    """Instructions in each C function, for one repeat."""
    job, functions = JOBS[name], symbols()
    home.add_node(name, job.choices)
    folder, command = launch.prepare(home, name, Runtime.ESP8266, launch.Limits(interval_s=0.1))
    address = {function: start for start, function in functions}
    plugin = f"{PLUGIN},resume={address['resume_count']},pause={address['pause_count']}"
    result = subprocess.run(
        [
            *command,
            *([str(PEER), str(job.repeats)] if job.part == "peer" else ["-c", PROBE % (job[:2],)]),
        ],
        cwd=folder,
        env=os.environ | {"QEMU_PLUGIN": plugin},
        capture_output=True,
        text=True,
        check=False,
    )
    if result.returncode:
        raise SystemExit(result.stderr[:2000])
    totals: Counter[str] = Counter()
    for line in result.stderr.splitlines():
        block, instructions = map(int, line.split())
        totals[functions[bisect.bisect(functions, (block + 1,)) - 1][1]] += instructions
    return Counter({function: round(total / job.repeats) for function, total in totals.items()})


async def measure_all(names: list[str]) -> dict[str, Counter[str]]:
    with tempfile.TemporaryDirectory() as folder:
        home = Home.create(Path(folder), "[serve]\nhttp_port = 0\nmqtt_port = 0\n")
        async with hosting(home, home.settings().serve):
            return {name: await asyncio.to_thread(measure, home, name) for name in names}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", action="append", choices=JOBS)
    parser.add_argument("--profile", action="store_true", help="show the costliest functions")
    given = parser.parse_args()
    profiles = asyncio.run(measure_all(given.job or list(JOBS)))
    if not given.profile:
        print(json.dumps({name: profile.total() for name, profile in profiles.items()}, indent=2))
        return
    for name, profile in profiles.items():
        print(f"{name:36}{profile.total():12,} instructions (emulated)")
        for function, instructions in profile.most_common(12):
            print(f"    {function:32}{instructions:12,}")


if __name__ == "__main__":
    main()
