"""Writes tests/released/*.zip: the first release's node, and homes that its host has filled.

Each home comes with what that release exported and reported from it, and without its keys.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from tools import released

_OUTPUT = released.ROOT / "tests" / "released"
_DEMOS = {"experiment": "lab --seconds 10", "faults": "faults --seconds 12 --seed 1"}
# Twelve days of two nodes, with restarts, outages and lost ACKs, of which retention keeps four.
_RETENTION = """
import random, struct, sys, time
from pathlib import Path
from sealmote.home import Home
from sealmote.observer import core
from sealmote.store import database, retention
from sealnode.protocol import records
from support.wired import WiredObserver

home, chance, hour_us = Home.create(Path(sys.argv[1])), random.Random(0), 3600 * 10**6
now = time.time_ns() // 1000 - 288 * hour_us
core.wall_clock_us = lambda: now
with WiredObserver(home) as observer:
    nodes = observer.enrol("attic", capacity=3), observer.enrol("cellar", agreement="ephemeral")
    for hour in range(288):
        now += hour_us
        for node in nodes:
            node.now_ms += 3_600_000
            if chance.random() < 0.03:
                node.restart()
                node.sender.notify(records.pack(records.STARTED, b"watchdog"))
                node.sender.notify(records.pack(records.ABOUT, b'{"runtime": "host"}'))
            node.take(hour, chance.choice([None, 45_000]), 1_000_000 + hour)
            if hour % 40 > 33:
                continue
            if chance.random() < 0.3:
                observer.exchange(node)
                observer.answer(node.name, node.next_frame() or b"junk")
            if hour % 5 == 0:
                held = node.backlog
                counts = held.first + held.held, held.dropped, held.held, 17_000, -60
                health = struct.pack(records.HEALTH_FIELDS, *counts)
                node.sender.notify(records.pack(records.HEALTH, health))
            observer.settle(node)
assert sum(retention.prune(db := database.open_for_writing(home.store_file), 4, now)) > 300
db.close()
"""


def _released(*words: object) -> bytes:
    environment = os.environ | {"PYTHONPATH": released.python_path()}
    return subprocess.check_output([sys.executable, "-P", *map(str, words)], env=environment)


def _record(homes: ZipFile, name: str, home: Path) -> None:
    for file, command in ("export.csv", "export"), ("report.json", "report --json"):
        printed = _released("-m", "sealmote", *command.split(), "--home", home)
        homes.writestr(f"{name}/{file}", printed.replace(bytes(home), b"HOME"))
    homes.writestr(
        f"{name}/list.json", _released("-m", "sealmote", "node", "list", "--json", "--home", home)
    )
    for file in "sealmote.toml", "store.sqlite", "power.sqlite":
        if (home / file).exists():
            homes.write(home / file, f"{name}/{file}")


def main() -> None:
    with ZipFile(_OUTPUT / "node.zip", "w", ZIP_DEFLATED) as node:
        for file in sorted((firmware := released.unpacked() / "firmware").rglob("*.py")):
            node.write(file, file.relative_to(firmware))
    with (
        tempfile.TemporaryDirectory() as folder,
        ZipFile(_OUTPUT / "homes.zip", "w", ZIP_DEFLATED) as homes,
    ):
        _released("-c", _RETENTION, Path(folder, "retention"))
        for name, words in _DEMOS.items():
            demo = "-m", "sealmote", "demo", *words.split(), "--runtime", "cpython"
            _released(*demo, "--home", Path(folder, name))
        for name in "retention", *_DEMOS:
            _record(homes, name, Path(folder, name))


if __name__ == "__main__":
    main()
