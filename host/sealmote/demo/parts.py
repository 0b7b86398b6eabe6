"""The host side as two `sealmote serve` processes, so that each can be killed."""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from typing import Any

import psutil

from ..home.folder import Home
from ..home.settings import Part
from ..support import processes
from ..support.errors import UserError

_START_S = 60
_RETRY_S = 0.5


def flag(key: str) -> str:
    return "--" + key.replace("_", "-")


class Served:
    """`where` is what `serve --json` printed. Every start takes the same `ports`."""

    def __init__(self, home: Home, part: Part, ports: Mapping[str, int]) -> None:
        self.where: dict[str, Any] = {}
        self._home, self._part, self._ports = home, part, ports
        self._process: asyncio.subprocess.Process | None = None
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (`close` closes it)

    async def start(self) -> None:
        """A restart is tried again, as systemd would: the broker may be down at that moment."""
        command = [sys.executable, "-m", "sealmote", "serve", "--json", "--only", self._part]
        command += ["--home", str(self._home.folder)]
        for key, port in self._ports.items():
            command += [flag(key), str(port)]
        deadline = time.monotonic() + (_START_S if self.where else 0)
        while not await self._try(command):
            if time.monotonic() > deadline:
                raise self._failure("did not start")
            await asyncio.sleep(_RETRY_S)

    def check(self) -> None:
        if self._process and self._process.returncode is not None:
            raise self._failure("stopped by itself")

    async def kill(self) -> None:
        self.check()
        process, self._process = self._process, None
        if process:
            process.kill()
            await process.wait()

    def children(self) -> list[psutil.Process]:
        self.check()
        return psutil.Process(self._process.pid).children() if self._process else []

    async def close(self) -> None:
        if self._process:
            await processes.end(self._process)
        self._log.close()

    async def _try(self, command: list[str]) -> bool:
        process = await asyncio.create_subprocess_exec(
            *processes.tethered(command),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,
        )
        assert process.stdout
        try:
            if line := await process.stdout.readline():
                self.where, self._process = json.loads(line), process
        finally:
            if self._process is not process:
                await processes.end(process)
        return bool(line)

    def _failure(self, what: str) -> UserError:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").splitlines() or ["it said nothing"]
        return UserError(f"the {self._part} {what}: {lines[-1].removeprefix('error: ')}")
