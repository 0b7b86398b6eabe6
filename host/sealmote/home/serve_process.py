"""`sealmote serve` as a child process, for the commands that need a running home."""

import json
import subprocess
import sys
import tempfile
from typing import Any, Self

import psutil

from ..support.errors import UserError
from ..support.processes import tethered
from .folder import Home

_GRACE_S = 30


class ServeProcess:
    """Starts at once, with `options` for its command line. Make it in the main thread."""

    def __init__(self, home: Home, *options: object) -> None:
        self._title = " ".join(["sealmote serve", *map(str, options)])
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115 (see `close`)
        words = ["serve", "--json", "--home", home.folder, *options]
        self.process = psutil.Popen(
            tethered([sys.executable, "-m", "sealmote", *map(str, words)]),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self._log,
            start_new_session=True,  # Ctrl-C is for the parent, which then stops this in turn
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def await_ready(self) -> dict[str, Any]:
        """Blocks until it listens, and gives what `serve --json` prints."""
        if not (line := self.process.stdout.readline()):
            raise self._failure("did not start")
        return dict(json.loads(line))

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def check(self) -> None:
        if self.has_ended():
            raise self._failure("stopped by itself")

    def close(self) -> None:
        """Stops it in good order, or else by force."""
        with self._log, self.process:
            try:
                if not self.has_ended():
                    self.process.terminate()
                    self.process.wait(_GRACE_S)
            except psutil.TimeoutExpired:
                self.process.kill()

    def _failure(self, what: str) -> UserError:
        status = self.process.wait()
        self._log.seek(0)
        cause = self._log.read().strip().rpartition("\n")[2].removeprefix("error: ")
        return UserError(f"`{self._title}` {what}, with status {status}: {cause or 'no message'}")
