"""Running code on a board and copying files to it, with mpremote as a child process."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ...support.errors import UserError
from ...support.folders import SOURCES
from .console import Console
from .ports import Port, check_port

_ATTEMPTS = 3
_PROMPT_WAIT_S = 20
_KNOCK_S = 0.5  # a second Ctrl-C any sooner could interrupt the node's handling of the first
_RESET_AFTER_S = 4
_BOOT_S = 1.5  # a Ctrl-C while the filesystem is being mounted would leave it unmounted
_SLOWEST_BYTES_PER_S = 500
_ANSWER = "sealmote:"
_PREAMBLE = f"""\
import json
answer = lambda value: print({_ANSWER!r}, json.dumps(value))
"""
_RAW_PROMPT = b"raw REPL; CTRL-B to exit\r\n>"
_RAW_WAIT_S = 10
# littlefs gives 36, a name too long, when it has no room for a new entry (lfs2_file_opencfg).
_FULL = re.compile(rb"No space left|ENOSPC|OSError: (28|36)\b|File name too long")
# Under 256 bytes, which is all that the smallest board buffers.
_RESTART = b"""\
import time
try:
    from machine import reset
except ImportError:
    exec(open("main.py").read())
else:
    time.sleep_ms(100)
    reset()
"""


def script(name: str) -> str:
    return (SOURCES / "firmware" / "scripts" / f"{name}.py").read_text()


class Unanswered(UserError):
    """No MicroPython prompt appeared."""


class Full(UserError):
    """The board's filesystem has no room."""


class Remote:
    def __init__(self, port: str) -> None:
        self.link = Port(port)
        self._stopped = False

    @property
    def port(self) -> str:
        return self.link.name

    def interrupt(self, patience_s: float = _PROMPT_WAIT_S, undisturbed_s: float = 0) -> None:
        """Brings the board to its prompt. mpremote's single Ctrl-C is lost on one that is booting.

        A board that stays deaf may be in deep sleep, so it is reset through RTS, as esptool does.
        """
        with closing(Console(self.link)) as console:
            self._interrupt(console, patience_s, undisturbed_s)

    def _interrupt(self, console: Console, patience_s: float, undisturbed_s: float) -> None:
        self._stopped = False
        started = time.monotonic()
        interrupt_at = started + undisturbed_s
        reset_at: float | None = interrupt_at + _RESET_AFTER_S
        opened = False
        while (now := time.monotonic()) < started + undisturbed_s + patience_s:
            if reset_at and now >= reset_at and console.is_open:
                reset_at, interrupt_at = None, now + _BOOT_S
                console.reset()
            knock = b"\x03\x02" if now >= interrupt_at else b"\x02"
            if console.exchange(knock, b"\n>>> ", _KNOCK_S):
                self._stopped = True
                return
            opened |= console.is_open
        port = self.link.wait()
        if not opened:
            check_port(port)
        raise Unanswered(
            f"no MicroPython prompt on {port}; press the board's reset button and try again"
        )

    def call(self, name: str, function: str, *arguments: object, patience_s: float = 60) -> Any:
        """A function of firmware/scripts/NAME.py."""
        return self.ask(f"{script(name)}answer({function}(*{arguments!r}))", patience_s)

    def ask(self, script: str, patience_s: float = 30) -> Any:
        """Runs a script that is safe to run twice. Returns what it passed to `answer`."""
        found = re.search(f"{_ANSWER} (.*)", self.run(_PREAMBLE + script, patience_s))
        try:
            return json.loads(found[1] if found else "")
        except ValueError:
            raise UserError(f"the answer on {self.port} was garbled; try another cable") from None

    def run(self, script: str, patience_s: float = 30) -> str:
        """Returns what the script printed. It goes on a command line, so it holds no secret."""
        return self._mpremote(["exec", script], patience_s)

    def copy(self, files: Mapping[str, bytes]) -> None:
        """Contents pass through a folder that only this user can read."""
        with tempfile.TemporaryDirectory(prefix="sealmote-") as folder:
            words = []
            for number, (name, content) in enumerate(files.items()):
                local = Path(folder, str(number))
                local.write_bytes(content)
                words += ["cp", str(local), f":{name}", "+"]
            self._mpremote(words, 20 + sum(map(len, files.values())) / _SLOWEST_BYTES_PER_S)

    @contextmanager
    def restarted(self) -> Iterator[Console]:
        """Resets the chip, and yields its line, which mpremote would close over the first words.

        The emulated board has no reset, so there main.py is run after a soft one.
        """
        steps = ((b"\x01", _RAW_PROMPT), (b"\x04", _RAW_PROMPT), (_RESTART + b"\x04", b"OK"))
        with closing(Console(self.link)) as console:
            for _ in range(_ATTEMPTS):
                self._interrupt(console, _PROMPT_WAIT_S, 0)
                if all(console.exchange(*step, _RAW_WAIT_S) for step in steps):
                    self._stopped = False
                    yield console
                    return
        raise self._broken()

    def resume(self) -> None:
        """Lets a board that we stopped go back to its work, if it still answers."""
        if self._stopped:
            with suppress(UserError), self.restarted():
                pass

    def _mpremote(self, words: list[str], patience_s: float) -> str:
        # mpremote starts with a soft reset, which frees the heap. Ctrl-C has by then made the
        # node release its watchdog.
        for _ in range(_ATTEMPTS):
            self.interrupt()
            command = [sys.executable, "-P", "-m", "mpremote", "connect", f"port:{self.port}"]
            try:
                result = subprocess.run(
                    [*command, *words],
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=patience_s,
                    check=False,
                )
            except subprocess.TimeoutExpired:
                continue
            printed = result.stdout.decode(errors="replace")
            if not result.returncode:
                return printed
            # Only these are passed on, since mpremote's other complaints can quote what it sent.
            if _FULL.search(result.stdout + result.stderr):
                raise Full("the board's filesystem is full; delete files with `mpremote rm`")
            if raised := re.search(r"^Traceback.*\n(?: .*\n)+(\w.*)", printed, re.MULTILINE):
                raise UserError(f"the board raised {raised[1].strip()}; flash its firmware again")
        raise self._broken()

    def _broken(self) -> UserError:
        return UserError(
            f"the link on {self.port} broke {_ATTEMPTS} times; try another cable or USB socket"
        )
