"""A demo's node: its process, and its own word on every reading that it takes."""

import asyncio
import logging
import time
from contextlib import AsyncExitStack, suppress
from typing import Any

import psutil

from sealnode.settings_types import RunChanges

from ..home.folder import Home
from ..home.runtimes import Runtime
from ..nodes import launch
from ..store import database
from ..store.status import NodeStatus, node_statuses
from ..support.errors import UserError

_log = logging.getLogger(__name__)
_ANNOUNCEMENT = "took "
_POLL_S = 0.1
_PIPE_S = 0.05  # for what a frozen node has already printed to be read

# 0.01 degC, 0.001 %RH and 0.1 Pa, with 0 for a missing one
Values = tuple[int, ...]


class DemoNode:
    """`lives` has a list for each start of its process, of what the node said that it took."""

    def __init__(self, home: Home, name: str, runtime: Runtime) -> None:
        self.name, self.runtime = name, runtime
        self.lives: list[list[Values]] = []
        self.sleeps = home.node(name).deep_sleep
        self._home = home
        self._stored_before = self._stored()
        self._settings: RunChanges = {"announce": True}
        self._life = AsyncExitStack()
        self._running: tuple[psutil.Process, asyncio.Task[dict[str, Any]]] | None = None

    @property
    def taken(self) -> int:
        return sum(map(len, self.lives))

    def unstored(self) -> int:
        return self.taken - (self._stored() - self._stored_before)

    def is_running(self) -> bool:
        """Raises what stopped it, unless that was its limit or `kill_when_empty`."""
        if not self._running:
            return False
        if (follower := self._running[1]).done():
            follower.result()
        return not follower.done()

    async def start(self, seconds: float | None, settings: RunChanges | None = None) -> None:
        """`settings` replace those in its node.json, for this life and later ones."""
        await self.stop()
        self._settings.update(settings or {})
        self.lives.append([])
        limits = launch.Limits(seconds=seconds)
        process, follower = await self._life.enter_async_context(
            launch.running(self._home, self.name, self.runtime, limits, self._hear, self._settings)
        )
        self._running = psutil.Process(process.pid), follower

    async def stop(self) -> None:
        self._running = None
        await self._life.aclose()

    async def kill_when_empty(self, deadline: float) -> bool:
        """Cuts its power at a moment when all that it took is stored. Returns whether one came.

        It is frozen during the check, so that it cannot take a reading between check and kill.
        """
        while self._running and self.is_running() and time.monotonic() < deadline:
            process, follower = self._running
            if self.unstored() <= 1:  # one may be on its way
                with suppress(psutil.NoSuchProcess):
                    try:
                        process.suspend()
                        await asyncio.sleep(_PIPE_S)
                        if self.unstored() <= 0:
                            process.kill()
                            self._running = None
                    finally:
                        process.resume()
                if not self._running:
                    with suppress(UserError):  # which says that it was killed
                        await follower
                    return True
            await asyncio.sleep(_POLL_S)
        return False

    def _stored(self) -> int:
        with database.reading(self._home.store_file) as db:
            return node_statuses(db).get(self.name, NodeStatus()).stored

    def _hear(self, line: str) -> None:
        words = line.split()[1:]
        if line.startswith(_ANNOUNCEMENT) and len(words) == 3:
            centi_c, milli_pct, deci_pa = (0 if word == "None" else int(word) for word in words)
            # Humidity travels in steps of 0.002 %RH.
            self.lives[-1].append((centi_c, milli_pct + milli_pct % 2, deci_pa))
        else:
            _log.info("%s: %s", self.name, line)
