"""The emulated ESP32's free system memory, by combination. Fails if `flash` misjudges it."""

import asyncio
import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.home.runtimes import Runtime
from sealmote.home.settings import Agreement, Cipher, Curve, NodeSettings, Transport
from sealmote.lab.classic.plugin import Classic
from sealmote.nodes import launch
from sealmote.nodes.flash import budget
from sealmote.serve import hosting
from sealnode.boards.base import STARVED_BYTES

DEFAULT_SUITE_BYTES = 24 * 1024
HEADERS_BYTES = 64  # the budget leaves out the few bytes that head each block

# After the run, it fills Python's heap until that has doubled, if it has not already.
PROBE = """
import esp32
from sealnode.start import main
def least_free():
    return sum(region[3] for region in esp32.idf_heap_info(esp32.HEAP_DATA))
at_boot = least_free()
main()
filler = []
while at_boot - least_free() < 56 * 1024:
    filler.append(bytearray(512))
print(least_free())
"""


def measure(home: Home, name: str) -> int:
    folder, command = launch.prepare(home, name, Runtime.ESP32, launch.Limits(0, count=8))
    return int(subprocess.check_output([*command, "-c", PROBE], cwd=folder).splitlines()[-1])


def cases() -> list[dict[str, object]]:
    keys = ("transport", "agreement", "curve", "cipher")
    found: list[dict[str, object]] = [
        dict(zip(keys, map(str, words), strict=True))
        for words in itertools.product(Transport, Agreement, Curve, Cipher)
    ]
    heaviest: dict[str, object] = {"curve": "p521", "cipher": "aes256"}
    hybrid = heaviest | {"curve": "x25519-mlkem768", "agreement": "ephemeral"}
    classic = heaviest | {"lab": True, "profile": "classic"}
    for choices in ({}, heaviest, classic, hybrid, hybrid | {"lab": True}):
        most = budget.largest_backlog("ESP32", NodeSettings.model_validate(choices), False)
        found.append(choices | {"backlog": most})
    return found


async def measure_all(home: Home) -> bool:
    passed = True
    print(f"{'least free bytes after Wi-Fi and one doubling':46} emulated   budget  C3 budget")
    async with hosting(home, home.settings().serve, Classic):
        for index, choices in enumerate(cases()):
            home.add_node(name := f"node-{index}", choices)
            node = home.node(name)
            left = await asyncio.to_thread(measure, home, name)
            expected, on_c3 = (budget.system_bytes(board, node) for board in ("ESP32", "ESP32_C3"))
            is_default = (node.curve, node.cipher) == (Curve.X25519, Cipher.CHACHA20)
            least = DEFAULT_SUITE_BYTES if is_default else STARVED_BYTES
            good = left >= least and abs(left - expected) <= HEADERS_BYTES
            label = " ".join(
                f"{k}={v}" if k in ("lab", "backlog") else str(v) for k, v in choices.items()
            )
            print(f"{label:46} {left:8} {expected:8} {on_c3:10}", "" if good else "FAILED")
            passed &= good
    return passed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        created = Home.create(Path(folder), "[serve]\nhttp_port = 0\nmqtt_port = 0\n")
        sys.exit(not asyncio.run(measure_all(created)))
