"""An app's memory on the emulated boards, and how soon an order and a contact get through."""

import asyncio
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import heap
import system_memory
from sealmote.home import ordering
from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealmote.serve import hosting
from sealmote.store import database
from sealmote.store.status import node_statuses

LEAST_SYSTEM_BYTES = 16 * 1024
MOST_MEDIAN_MS = 250
_READINGS = 400
_TRIES = 40
EIGHT_VALUES = """
state = [0]
def count():
    state[0] += 1
    return state[0]
def setup(node):
    node.sensor("battery", lambda: 3.71, unit="V", decimals=2, device_class="voltage")
    node.sensor("water", lambda: -12.5, unit="°C", decimals=1, device_class="temperature")
    node.sensor("light", lambda: 54321.5, unit="lx", device_class="illuminance")
    node.sensor("pulses", count)
    node.sensor("soil", lambda: 41.2, unit="%", decimals=1, device_class="moisture")
    node.binary_sensor("door", lambda: 0, device_class="door")
    node.switch("fan", lambda on: None, initial=False)
    node.number("speed", lambda to: None, low=0, high=100, initial=10)
"""
HEAP_PROBE = heap.PROBE.replace(
    "start.Node(given, board)", "start.Node(given, board, '', None, loading._make(given, board))"
).replace("import gc", "import gc\nfrom sealnode.app import loading")
# The order arms the contact, which changes so many ms later, and says how late that was seen.
ECHO = """
import time
state = {"door": 0, "at": None}
def arm(delay_ms):
    print("ordered")
    state["at"] = time.ticks_add(time.ticks_ms(), delay_ms)
def door():
    if state["at"] is not None and (late := time.ticks_diff(time.ticks_ms(), state["at"])) >= 0:
        state.update(door=1 - state["door"], at=None)
        print("changed", late)
    return state["door"]
def setup(node):
    node.number("arm", arm, 0, 1000)
    node.binary_sensor("door", door)
"""


def enrol(home: Home, name: str, source: str, **choices: object) -> None:
    (home.folder / f"{name}.py").write_text(source, encoding="utf-8")
    home.add_node(name, {"app": f"{name}.py"} | choices)


def memory(home: Home) -> bool:
    passed = True
    for curve, cipher in ("x25519", "chacha20"), ("p521", "aes256"):
        enrol(home, curve, EIGHT_VALUES, curve=curve, cipher=cipher)
        folder, command = launch.prepare(home, curve, Runtime.ESP8266, launch.Limits(0, _READINGS))
        printed = subprocess.check_output([*command, "-c", HEAP_PROBE], cwd=folder, text=True)
        least = json.loads(printed.splitlines()[-1])
        system = system_memory.measure(home, curve)
        print(f"{curve} {cipher}: ESP8266's least heap by quarter {least}; ESP32's system {system}")
        if curve == "x25519":  # the targets are for the default suite
            passed = min(least) >= heap.LEAST_FREE_BYTES and system >= LEAST_SYSTEM_BYTES
            passed &= min(least[:2]) - least[3] <= heap.LEVEL_BYTES
    return passed


def stored_door(home: Home) -> float | None:
    with database.reading(home.store_file) as db:
        status = node_statuses(db).get("echo")
    return status.values.get("door") if status else None


async def delays(home: Home) -> bool:
    enrol(home, "echo", ECHO, interval_s=3600)
    lines: asyncio.Queue[tuple[float, str]] = asyncio.Queue()
    orders_ms, contacts_ms, chance = [], [], random.Random(0)

    async def door_is(state: int) -> None:
        while stored_door(home) != state:
            await asyncio.sleep(0.002)

    def hear(line: str) -> None:
        lines.put_nowait((time.monotonic(), line))

    async with launch.running(home, "echo", Runtime.ESP8266, launch.Limits(), hear):
        await door_is(0)
        for number in range(1, _TRIES + 1):
            await asyncio.sleep(chance.uniform(0.05, 0.15))
            began = time.monotonic()
            ordering.give(home, "echo", "arm", str(chance.randrange(100, 200)))
            orders_ms.append(1000 * ((await lines.get())[0] - began))
            seen, line = await lines.get()
            await door_is(number % 2)
            contacts_ms.append(1000 * (time.monotonic() - seen) + int(line.split()[1]))
    for what, times in ("an order to the app", orders_ms), ("a contact to the store", contacts_ms):
        print(
            f"{what}: median {statistics.median(times):.0f} ms, most {max(times):.0f} ms (emulated)"
        )
    return max(map(statistics.median, (orders_ms, contacts_ms))) < MOST_MEDIAN_MS


async def measure(home: Home) -> bool:
    async with hosting(home, home.settings().serve):
        return all([await asyncio.to_thread(memory, home), await delays(home)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        created = Home.create(Path(scratch), "[serve]\nhttp_port = 0\nmqtt_port = 0\n")
        sys.exit(not asyncio.run(measure(created)))
