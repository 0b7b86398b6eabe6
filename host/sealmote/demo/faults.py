"""Carries out a schedule of faults, on real links and real processes."""

import asyncio
import math
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

import psutil

from sealnode.settings_types import RunChanges

from ..home.folder import Home
from ..home.settings import FaultKind, Part
from ..support.errors import UserError
from ..support.listening import reserved
from .lossy_link import LossyLink
from .nodes import DemoNode
from .parts import KillablePart, flag
from .schedule import Fault

_POLL_S = 0.1
_BROKER_BACK_S = 30
_EMPTY_WAIT_S = 60


class Stage:
    """`events` has each fault of the schedule, with `struck_s`: when it struck, if it did."""

    def __init__(
        self, gateway: KillablePart, observer: KillablePart, tell: Callable[[str], None]
    ) -> None:
        self.gateway, self._observer = gateway, observer
        self.events: list[dict[str, Any]] = []
        self.links: dict[str, list[LossyLink]] = {}
        self.ports: dict[str, RunChanges] = {}  # those of each node's links
        self._tell = tell
        self._turns: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._began = 0.0
        self._ends_at = math.inf

    def check(self) -> None:
        self.gateway.check()
        self._observer.check()

    def end(self) -> None:
        """Faults under way are mended, and no more begin."""
        self._ends_at = time.monotonic()

    async def play(
        self, faults: Iterable[Fault], nodes: Mapping[str, DemoNode], seconds: float | None
    ) -> None:
        """Returns when the last fault is mended."""
        self._began = time.monotonic()
        try:
            async with asyncio.TaskGroup() as tasks:
                for fault in faults:
                    if not await self._pause(self._began + fault.at_s - time.monotonic()):
                        break
                    self.events.append(fault._asdict() | {"struck_s": None})
                    tasks.create_task(self._strike(fault, self.events[-1], nodes, seconds))
        except* UserError as failures:
            raise failures.exceptions[0] from None

    async def _strike(
        self,
        fault: Fault,
        event: dict[str, Any],
        nodes: Mapping[str, DemoNode],
        seconds: float | None,
    ) -> None:
        def struck(what: str) -> None:
            event["struck_s"] = round(time.monotonic() - self._began, 2)
            self._say(what)

        async with self._turns[fault.kind, fault.node]:
            if fault.kind is FaultKind.BROKER:
                await self._restart_broker(struck)
            elif fault.kind is FaultKind.OBSERVER:
                await self._observer.kill()
                struck("observer: killed")
                await self._pause(fault.lasts_s)
                await self._observer.start()
                self._say("observer: back")
            elif fault.kind is FaultKind.NODE:
                await self._restart_node(nodes[str(fault.node)], fault, seconds, struck)
            else:
                await self._spoil_link(fault, struck)

    async def _restart_broker(self, struck: Callable[[str], None]) -> None:
        if not self.gateway.where["broker"].startswith("mosquitto"):  # amqtt runs in the gateway
            await self.gateway.kill()
            struck("broker and gateway: killed")
            await self.gateway.start()
        else:
            killed = self.gateway.children()
            for process in killed:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
                    struck("broker: killed")
            deadline = time.monotonic() + _BROKER_BACK_S
            while not set(self.gateway.children()) - set(killed):
                if time.monotonic() > deadline:
                    raise UserError("the gateway did not restart Mosquitto")
                await asyncio.sleep(_POLL_S)
        self._say("broker: back")

    async def _restart_node(
        self, node: DemoNode, fault: Fault, seconds: float | None, struck: Callable[[str], None]
    ) -> None:
        if not await node.kill_when_empty(time.monotonic() + _EMPTY_WAIT_S):
            why = "it always held readings" if node.is_running() else "it had finished"
            self._say(f"{node.name}: not killed, since {why}")
            return
        struck(f"{node.name}: killed, with its {node.taken} readings stored")
        if await self._pause(fault.lasts_s):
            # However late, it comes back for one more reading, which shows that it can.
            await node.start(seconds and max(self._began + seconds - time.monotonic(), 0.5))
            self._say(f"{node.name}: back")

    async def _spoil_link(self, fault: Fault, struck: Callable[[str], None]) -> None:
        def spoil(on: bool) -> None:
            for link in self.links[str(fault.node)]:
                if fault.delay_ms:
                    link.up_s = link.down_s = fault.delay_ms / 1000 if on else 0
                elif fault.loss_pct:
                    link.loss = fault.loss_pct / 100 if on else 0
                else:
                    link.set_outage(on)

        amount = f" of {fault.delay_ms} ms" if fault.delay_ms else ""
        amount += f" of {fault.loss_pct} %" if fault.loss_pct else ""
        spoil(True)
        struck(f"{fault.node}: {fault.kind}{amount}")
        await self._pause(fault.lasts_s)
        spoil(False)
        self._say(f"{fault.node}: {fault.kind} over")

    async def _pause(self, seconds: float | None) -> bool:
        """Returns False, and early, after `end`."""
        until = time.monotonic() + (seconds or 0)
        while (left_s := min(until, self._ends_at) - time.monotonic()) > 0:
            await asyncio.sleep(min(left_s, _POLL_S))
        return time.monotonic() < self._ends_at

    def _say(self, what: str) -> None:
        self._tell(f"{time.monotonic() - self._began:6.1f} s  {what}")


@asynccontextmanager
async def staging(home: Home, seed: int, tell: Callable[[str], None]) -> AsyncIterator[Stage]:
    """Starts the host side, and gives each node its own links to it."""
    async with AsyncExitStack() as stack:
        serve, ports = home.settings().serve, {}
        for key, asked in ("http_port", serve.http_port), ("mqtt_port", serve.mqtt_port):
            _, ports[key] = stack.enter_context(reserved(serve.listen, asked, flag(key)))
        gateway, observer = (
            KillablePart(home, Part.GATEWAY, ports),
            KillablePart(home, Part.OBSERVER, ports),
        )
        for part in gateway, observer:
            stack.push_async_callback(part.close)
            await part.start()
        stage = Stage(gateway, observer, tell)
        for name in home.settings().nodes:
            links = stage.links[name] = [
                LossyLink(port, chance=random.Random(f"{seed} {name} {key}"))
                for key, port in ports.items()
            ]
            http, mqtt = [await stack.enter_async_context(link.serving()) for link in links]
            stage.ports[name] = {"http_port": http, "mqtt_port": mqtt, "key_port": http}
        yield stage
