"""A delay that a proxy injects is recovered from a node whose clock runs 3% off and wraps."""

import asyncio
import json
import sqlite3
from bisect import bisect_right
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import pytest

from sealmote.demo.lossy_link import LossyLink
from sealmote.home.runtimes import Runtime
from sealmote.nodes import launch
from sealmote.store import database

WRAP_US = 1 << 30
EVEN_S, STEP_S = 0.005, 0.3
EVEN_FRAMES, STEP_FRAMES = 250, 6
READINGS = EVEN_FRAMES + 2 * STEP_FRAMES + 10
# The injected delays alone add up to 6 s, so the wrap falls inside the run on any machine.
WRAP_IN_MS = 4_500

SKEWED_NODE = """
import time
from sealnode import settings, start
from sealnode.boards.micropython import MicroPythonBoard
class SkewedBoard(MicroPythonBoard):
    def __init__(self):
        super().__init__("emulated")
        self._began = time.ticks_us()
        self.ticks_us = self._skewed
    def _skewed(self):
        now = time.ticks_us()
        return time.ticks_add(now, time.ticks_diff(now, self._began) // 100 * %d)
start.supervise(settings.load(), SkewedBoard())
"""


class Measured(NamedTuple):
    """The true delay is between `least_us` and `most_us`, however busy the machine was."""

    message: sqlite3.Row
    up_us: int
    down_us: int
    least_us: int
    most_us: int


async def run_through_proxy(home, serve, transport, skew_percent):
    passages = []

    def watch(passage):
        passages.append(passage)
        if passage.upward:
            return
        step = (sum(not each.upward for each in passages) - EVEN_FRAMES) // STEP_FRAMES
        link.up_s = STEP_S if step == 0 else EVEN_S
        link.down_s = STEP_S if step == 1 else EVEN_S

    link = LossyLink(getattr(serve, f"{transport}_port"), EVEN_S, EVEN_S, watch)
    home.add_node("far", {"transport": transport})
    limits = launch.Limits(interval_s=0, count=READINGS)
    folder, command = launch.prepare(home, "far", Runtime.ESP8266, limits)
    async with link.serving() as port:
        given = json.loads((folder / "node.json").read_text())
        (folder / "node.json").write_text(json.dumps(given | {f"{transport}_port": port}))
        words = ["--ticks-wrap-in", str(WRAP_IN_MS), "-c", SKEWED_NODE % skew_percent]
        node = await asyncio.create_subprocess_exec(*command, *words, cwd=folder)
        try:
            assert await asyncio.wait_for(node.wait(), 120) == 0
        finally:
            if node.returncode is None:
                node.kill()
    return passages


def measurements(home, passages):
    """A frame is sent after the last reply leaves the proxy, and before it gets there itself."""
    up = [passage for passage in passages if passage.upward]
    down = [passage for passage in passages if not passage.upward]
    with database.reading(home.store_file) as db:
        db.row_factory = sqlite3.Row
        messages = db.execute("SELECT * FROM messages WHERE NOT resend ORDER BY id").fetchall()
    for message in messages:
        received_at = message["received_at"]
        frame = up[bisect_right(up, received_at, key=lambda p: p.left_at) - 1]
        replies = bisect_right(down, frame.arrived_at, key=lambda p: p.left_at)
        if message["transport_us"] is not None:
            yield Measured(
                message,
                up_us=frame.left_at - frame.arrived_at,
                down_us=down[replies].left_at - down[replies].arrived_at,
                least_us=received_at - frame.arrived_at,
                most_us=received_at - down[replies - 1].left_at,
            )


@pytest.mark.parametrize(("transport", "skew_percent"), [("mqtt", 3), ("http", -3)])
def test_an_injected_delay_is_recovered_within_its_bound(home, serve, transport, skew_percent):
    passages = asyncio.run(run_through_proxy(home, serve, transport, skew_percent))
    found = list(measurements(home, passages))
    assert len(found) >= READINGS - 5

    ticks = [each.message["sent_ticks"] for each in found]
    assert sum(later < earlier for earlier, later in pairwise(ticks)) == 1, "the clock must wrap"
    sent_at = [each.message["received_at"] - each.least_us for each in found]
    rates = [
        (ticks[n + 200] - ticks[n]) % WRAP_US / (sent_at[n + 200] - sent_at[n]) for n in range(50)
    ]
    assert median(rates) == pytest.approx(1 + skew_percent / 100, abs=0.003)

    for each in found:
        estimate, bound = each.message["transport_us"], each.message["transport_bound_us"]
        assert each.least_us - bound <= estimate <= each.most_us + bound, dict(each.message)

    # Half the round trip would be out by half a step, with a bound to match.
    step_us = STEP_S * 1e6
    slow_up = [each for each in found if each.up_us >= step_us]
    slow_down = [each for each in found if each.down_us >= step_us]
    assert min(len(slow_up), len(slow_down)) >= STEP_FRAMES
    for stepped in slow_up, slow_down:
        assert median(each.message["transport_bound_us"] for each in stepped) < step_us / 10
        assert min(each.most_us - each.least_us for each in stepped) < step_us / 10
