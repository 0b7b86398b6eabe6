"""A 64 KB update to the emulated ESP8266: its frames, its time, and the least heap meanwhile."""

import asyncio
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch, updating
from sealmote.serve import hosting
from sealnode.update.trial import RESTART_STATUS

LEAST_FREE_BYTES = 10 * 1024
_APP = "def setup(node): node.sensor('version', lambda: 2)"
# It collects and looks after each step, at each block that is unpacked, and as the settings are
# written. A step's own garbage is not counted, as in heap.py, nor is the probe itself.
_EMPTY = "import gc; gc.collect(); print(gc.mem_free())"
_PROBE = """
import gc, json, sys
gc.collect()
seen = [1 << 20, 0, gc.mem_free()]
from sealnode import node, start
gc.collect()
seen[2] -= gc.mem_free()
def look():
    gc.collect()
    seen[0] = min(seen[0], gc.mem_free())
def watched(call, frames=0):
    def both(*given):
        look()
        seen[1] += frames
        return call(*given)
    return both
class Json:
    load, loads, dump = json.load, json.loads, watched(json.dump)
def step(self, step=node.Node.step):
    if module := sys.modules.get("sealnode.update.download"):
        module.json = Json
    step(self)
    look()
    if self._backlog.first > 2 and not self.chores and "update" in self._settings:
        sys.exit(0)
node.Node.step = step
node.Sender._create_data = watched(node.Sender._create_data, 1)
node.Sampler.poll = watched(node.Sampler.poll)
gc.collect()
seen[2] += gc.mem_free()
try:
    start.main()
finally:
    print(*seen)
"""


def measure(home: Home, transport: str) -> int:
    home.add_node(transport, {"transport": transport, "interval_s": 1})
    folder, command = launch.prepare(home, transport, Runtime.ESP8266, launch.Limits())
    subprocess.run([*command, "-c", "pass"], cwd=folder, check=True)
    home.settings_file.write_text(home.settings_file.read_text() + 'app = "app"\n')
    updating.queue(home, transport, updating.standings(home, [transport])[transport], new_key=True)
    size = updating.standings(home, [transport])[transport].total_bytes
    least = []
    for stage, status in ("fetching and unpacking", RESTART_STATUS), ("trial, and 3 readings", 0):
        began = time.monotonic()
        ran = subprocess.run(
            [*command[:3], "-c", _PROBE], cwd=folder, capture_output=True, text=True, check=False
        )
        took_s = time.monotonic() - began
        if ran.returncode != status:
            sys.exit(ran.stdout + ran.stderr)
        free, frames, beside_probe = map(int, ran.stdout.splitlines()[-1].split())
        free += int(subprocess.check_output([command[0], "-c", _EMPTY])) - beside_probe
        print(
            f"{transport}, {size:,} bytes, {stage}: {frames} frames,"
            f" {took_s:.1f} s, least heap {free:,} bytes (emulated)"
        )
        least.append(free)
    if (state := updating.standings(home, [transport])[transport].state) != "current":
        sys.exit(f"the node is {state}")
    return min(least)


async def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        home = Home.create(Path(folder), "[serve]\nhttp_port = 0\nmqtt_port = 0\n")
        (home.folder / "app").mkdir()
        (home.folder / "app/__init__.py").write_text(_APP)
        (home.folder / "app/table.bin").write_bytes(random.Random(0).randbytes(64 * 1024))
        async with hosting(home, home.settings().serve):
            least = [await asyncio.to_thread(measure, home, each) for each in ("mqtt", "http")]
    return min(least) < LEAST_FREE_BYTES


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
