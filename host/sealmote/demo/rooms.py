"""Runs a topology's nodes for a time, through its faults if it has any."""

import asyncio
import math
import time
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from typing import Any, NamedTuple

from ..home.folder import Home
from ..home.runtimes import Runtime
from ..home.settings import Profile
from ..lab.classic.plugin import Classic
from ..net.mqtt import Broker
from ..outputs.dashboard.service import dashboard
from ..serve import hosting
from ..support.processes import in_background, interruption
from .faults import staging
from .nodes import DemoNode
from .schedule import schedule
from .summary import Tally

_REFRESH_S = 0.25
_DRAIN_S = 180  # after faults, a node may wait 64 s for an ACK and then 16 s to connect
_INTERRUPTED_DRAIN_S = 20
_LAST_MESSAGE_S = 5  # a classic node ends without waiting to hear that its message was stored


class Audience(NamedTuple):
    tell: Callable[[str], None]  # gets the dashboard's address, and each fault as it happens
    show: Callable[[float], None]  # gets the seconds elapsed, a few times a second


async def run(
    home: Home,
    runtimes: Mapping[str, Runtime],
    seconds: float | None,
    seed: int,
    audience: Audience,
) -> dict[str, Any]:
    """Returns the summary. With no `seconds` it runs until Ctrl-C."""
    settings, tally = home.settings(), Tally(home)
    nodes = {name: DemoNode(home, name, runtime) for name, runtime in runtimes.items()}
    async with AsyncExitStack() as stack:
        interrupted = stack.enter_context(interruption())
        stage = host = None
        if settings.demo.faults:
            stage = await stack.enter_async_context(staging(home, seed, audience.tell))
            where = stage.gateway.where
            broker = Broker(settings.serve.listen, where["mqtt_port"], where["broker"])
        else:
            host = await stack.enter_async_context(hosting(home, settings.serve, Classic))
            broker = host.broker
        url = await stack.enter_async_context(dashboard(home, broker, settings.dashboard))
        audience.tell(f"Dashboard: {url}")

        async def watch(goes_on: Callable[[], bool]) -> None:
            while goes_on() and not interrupted.done() and not (host and host.failed.done()):
                await asyncio.sleep(_REFRESH_S)
                if stage:
                    stage.check()
                if playing and playing.done() and not playing.cancelled():
                    playing.result()
                for node in nodes.values():
                    node.is_running()
                audience.show(max(time.monotonic() - began, 0))

        began, playing = math.inf, None
        # Each node times the run by its own clock, so those that are slow to start go first.
        for slow in (True, False):
            for name, node in nodes.items():
                if (node.runtime is Runtime.CPYTHON) == slow:
                    stack.push_async_callback(node.stop)
                    changes = stage.ports[name] if stage else {}
                    await node.start(seconds, changes | {"drain_ms": 1000 * _DRAIN_S})
            await watch(lambda: any(n.is_running() and not n.taken for n in nodes.values()))
        began = time.monotonic()
        if stage:
            faults = schedule(settings.demo.faults, list(nodes), seed, seconds)
            playing = await stack.enter_async_context(
                in_background(stage.play(faults, nodes, seconds))
            )
        await watch(lambda: not seconds or time.monotonic() < began + seconds)
        await watch(lambda: bool(playing and not playing.done()))
        # A sleeping node would notice the end only at its next wake, however far off that is.
        await watch(
            lambda: any(n.is_running() and (n.unstored() or not n.sleeps) for n in nodes.values())
        )

        deadline = time.monotonic() + _INTERRUPTED_DRAIN_S
        if stage and playing:
            stage.end()
            await asyncio.wait([playing], timeout=_INTERRUPTED_DRAIN_S)
            playing.cancel()
            await asyncio.wait([playing])
        await asyncio.gather(*(node.kill_when_empty(deadline) for node in nodes.values()))
        deadline = time.monotonic() + _LAST_MESSAGE_S
        classic = [nodes[name] for name in nodes if settings.nodes[name].profile is Profile.CLASSIC]
        await watch(lambda: time.monotonic() < deadline and any(n.unstored() for n in classic))
        audience.show(max(time.monotonic() - began, 0))

    faulty = {"seed": seed if stage else None, "faults": stage.events if stage else []}
    return {"broker": broker.description} | tally.summary(nodes.values()) | faulty
