"""Settings that cannot fit a chip are refused, and the largest that are allowed do run."""

import asyncio

import pytest

from sealmote.home.runtimes import Runtime
from sealmote.home.settings import NodeSettings
from sealmote.nodes import launch
from sealmote.nodes.flash import budget
from sealmote.support.errors import UserError
from sealnode.boards.base import STARVED_BYTES


@pytest.mark.parametrize(
    ("board", "choices", "refusal"),
    [
        ("ESP32_C3", {"curve": "p521"}, "too little memory on an ESP32-C3.*flash with --build"),
        ("ESP32", {"backlog": 5000}, r"set backlog = \d+ or less, or flash with --build"),
        ("ESP32", {"backlog": 60_000}, r"set backlog = \d+ or less$"),
        ("ESP8266", {"backlog": 5000}, r"set backlog = \d+ or less$"),
    ],
)
def test_a_refusal_names_a_remedy_that_works(board, choices, refusal):
    node = NodeSettings.model_validate(choices)
    with pytest.raises(UserError, match=refusal):
        budget.check(board, "attic", node, own_image=board == "ESP8266")
    if "--build" in refusal:
        budget.check(board, "attic", node, own_image=True)


@pytest.mark.parametrize("board", ["ESP32", "ESP32_S3", "ESP32_C3"])
def test_the_default_node_fits_official_firmware(board):
    assert budget.system_bytes(board, NodeSettings()) >= STARVED_BYTES


@pytest.mark.parametrize(
    "more",
    [{"agreement": "ephemeral"}, {"cipher": "chacha20"}, {"lab": True, "profile": "classic"}],
)
def test_an_esp8266_runs_with_its_largest_backlog(home, serve, more):
    choices = {"curve": "p521", "cipher": "aes256"} | more
    most = budget.largest_backlog("ESP8266", NodeSettings.model_validate(choices), True)
    home.add_node("attic", choices | {"backlog": most})

    async def run():
        limits = launch.Limits(0, count=10)
        async with launch.running(home, "attic", Runtime.ESP8266, limits, print) as (_, node):
            return await node

    assert asyncio.run(run())["taken"] == 10
