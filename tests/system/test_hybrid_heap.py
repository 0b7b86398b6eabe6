"""The hybrid finds room in an ESP8266's stack, and in its heap, which is soon cut up."""

import asyncio
import shutil
import subprocess

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.home.settings import NodeSettings
from sealmote.nodes import launch
from sealmote.nodes.flash.budget import largest_backlog
from sealmote.serve import hosting
from support import ROOT

HYBRID = {"agreement": "ephemeral", "curve": "x25519-mlkem768"}
LARGEST = {"backlog": largest_backlog("ESP8266", NodeSettings(**HYBRID), True)}
APP = {"app": "porch.py", "transport": "http", "cipher": "aes256"}


@pytest.mark.parametrize("choices", [LARGEST | {"lab": True}, APP], ids=["largest backlog", "app"])
def test_a_node_with_little_heap_shakes_hands_again_and_again(home, choices):
    shutil.copy(ROOT / "host/sealmote/demo/topologies/porch.py", home.folder)
    home.add_node("attic", HYBRID | choices)

    async def run():
        limits = launch.Limits(0, count=60)
        async with (
            hosting(home, home.settings().serve),
            launch.running(home, "attic", Runtime.ESP8266, limits, print) as (_, node),
        ):
            return await node

    summary = asyncio.run(run())
    assert (summary["taken"] >= 60, summary["held"], summary["rejected"]) == (True, 0, 0)


def test_the_deepest_node_leaves_2_kb_of_the_stack_for_interrupts(home):
    shutil.copy(ROOT / "host/sealmote/demo/topologies/porch.py", home.folder)
    home.add_node("attic", HYBRID | APP)
    probe = """
import emulator, sealnode.start
try:
    sealnode.start.main()
finally:
    print(emulator.stack_peak())
"""

    async def run():
        async with hosting(home, home.settings().serve):
            folder, command = launch.prepare(
                home, "attic", Runtime.ESP8266, launch.Limits(0, count=2)
            )
            return await asyncio.to_thread(
                subprocess.check_output, [*command, "-c", probe], cwd=folder
            )

    assert 4096 < int(asyncio.run(run()).split()[-1]) <= 6 * 1024  # ML-KEM alone takes 4 KB
