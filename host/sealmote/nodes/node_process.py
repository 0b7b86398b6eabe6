"""A node's process on this machine. This is its watchdog, and its reset."""

import asyncio
import json
import os
import re
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sealnode.app.faults import ENTERING, LEAVING
from sealnode.update.trial import RESTART_STATUS

from ..home.folder import Home
from ..home.renames import Renames
from ..support import processes
from ..support.errors import UserError

START = "from sealnode.start import main; main()"
_BLOCKED_S = 7.5  # in one function of an app. No round number, so that no sleep ends just then
_TRIAL_GRACE_S = 12  # a wait on a socket may last 10
_ON_TRIAL = re.compile(r"update: on trial for (\d+) s")


class NodeProcess:
    def __init__(
        self, home: Home, name: str, has_console: bool, log: Callable[[str], None]
    ) -> None:
        self._home, self._name, self._has_console, self._log = home, name, has_console, log
        self._alarms: dict[str, asyncio.TimerHandle] = {}

    @property
    def pid(self) -> int:
        return self._process.pid

    async def start(self, command: list[str]) -> None:
        if not self._home.node_folder(self._name).exists():
            aliases = Renames.load(self._home.renames_file).aliases()
            self._name = aliases.get(self._name, self._name)
        self._process = await asyncio.create_subprocess_exec(
            *processes.tethered([*command, "-c", START]),
            cwd=self._home.node_folder(self._name),
            stdin=subprocess.PIPE if self._has_console else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
            start_new_session=True,
        )

    async def end(self) -> None:
        await processes.end(self._process)

    async def follow(self, again: list[str]) -> dict[str, Any]:
        """Returns its own summary. `again` restarts it, for an update."""
        while True:
            summary, line = await self._read()
            status, was_on_trial = await self._process.wait(), "trial" in self._alarms
            for alarm in list(self._alarms):
                self._alarms.pop(alarm).cancel()
            if status != RESTART_STATUS and not was_on_trial:
                break
            await self.start(again)
        if status or not summary:
            step = "; lower its backlog in sealmote.toml" if "MemoryError" in line else ""
            if line.startswith("stopped: "):
                raise UserError(f"{self._name} {line}{step}")
            raise UserError(f"{self._name} stopped with status {status}: {line}{step}")
        return summary

    async def _read(self) -> tuple[dict[str, Any], str]:
        """To its end. Returns its summary and its last line."""
        assert self._process.stdout
        summary: dict[str, Any] = {}
        line = ""
        async for raw in self._process.stdout:
            text = raw.decode(errors="replace").rstrip("\r\n")
            if text.endswith((ENTERING, LEAVING)):
                self._set_alarm("app", _BLOCKED_S * text.endswith(ENTERING), self._interrupt)
                if not (text := text[:-1]):
                    continue
            if trial := _ON_TRIAL.fullmatch(text):
                self._set_alarm("trial", int(trial[1]) + _TRIAL_GRACE_S, self._kill)
            elif text == "update: kept":
                self._set_alarm("trial", 0, self._kill)
            if found := _summary_in(line := text.rstrip()):
                summary = found
            else:
                self._log(line)
        return summary, line

    def _set_alarm(self, name: str, after_s: float, action: Callable[[], None]) -> None:
        """0 only cancels it."""
        if earlier := self._alarms.pop(name, None):
            earlier.cancel()
        if after_s:
            self._alarms[name] = asyncio.get_running_loop().call_later(after_s, action)

    def _interrupt(self) -> None:
        with suppress(ProcessLookupError, ValueError):  # Windows has no such signal
            if self._process.stdin:
                self._process.stdin.write(b"\3")
            else:
                self._process.send_signal(signal.SIGINT)

    def _kill(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()


def _summary_in(line: str) -> dict[str, Any] | None:
    """An app may print anything."""
    with suppress(ValueError):
        if line.startswith("{") and (found := json.loads(line)).keys() >= {"taken", "held", "boot"}:
            return dict(found)
    return None
