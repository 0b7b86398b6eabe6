"""The host side as two `sealmote serve` processes, so that each can be killed."""

import asyncio
import time
from collections.abc import Mapping
from typing import Any

import psutil

from ..home.folder import Home
from ..home.serve_process import ServeProcess
from ..home.settings import Part
from ..support.errors import UserError

_START_S = 60
_RETRY_S = 0.5


def flag(key: str) -> str:
    return "--" + key.replace("_", "-")


class KillablePart:
    """`where` is what `serve --json` printed. Every start takes the same `ports`."""

    def __init__(self, home: Home, part: Part, ports: Mapping[str, int]) -> None:
        self.where: dict[str, Any] = {}
        self._home = home
        self._options = ["--only", part, *(f"{flag(key)}={port}" for key, port in ports.items())]
        self._serve: ServeProcess | None = None
        self._is_up = False

    async def start(self) -> None:
        """A restart is tried again, as systemd would: the broker may be down at that moment."""
        deadline = time.monotonic() + (_START_S if self.where else 0)
        while not self._is_up:
            await self.close()
            self._serve = ServeProcess(self._home, *self._options)
            try:
                self.where, self._is_up = await asyncio.to_thread(self._serve.await_ready), True
            except UserError:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(_RETRY_S)

    def check(self) -> None:
        if self._serve and self._is_up:
            self._serve.check()

    async def kill(self) -> None:
        self.check()
        if self._serve and self._is_up:
            self._serve.process.kill()
            await self.close()

    def children(self) -> list[psutil.Process]:
        self.check()
        return self._serve.process.children() if self._serve and self._is_up else []

    async def close(self) -> None:
        serve, self._serve, self._is_up = self._serve, None, False
        if serve:
            await asyncio.to_thread(serve.close)
