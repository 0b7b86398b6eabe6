"""The hybrid's long frames find room on an ESP8266, whose heap is soon cut up."""

import asyncio
import shutil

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
