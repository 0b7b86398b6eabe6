"""The processes that the benchmarks start, and what those use."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

SEALMOTE = sys.executable, "-m", "sealmote"
_SAMPLE_S = 0.01


class Finished(NamedTuple):
    output: bytes
    cpu_s: float
    elapsed_s: float
    peak_bytes: int  # resident


def run_sealmote(*words: str | Path) -> Finished:
    """Exits if it fails."""
    started = time.monotonic()
    with subprocess.Popen([*SEALMOTE, *words], stdout=subprocess.PIPE) as process:
        output = process.stdout.read() if process.stdout else b""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`sealmote {words[0]}` failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Finished(output, usage.ru_utime + usage.ru_stime, time.monotonic() - started, peak_bytes)


@contextmanager
def running(command: Sequence[str], folder: Path) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(
        command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


class PeakMemory:
    """The most that a process has had resident, looked at 100 times a second until it ends."""

    def __init__(self, process: psutil.Process) -> None:
        self.mib = 0.0
        threading.Thread(target=self._watch, args=(process,), daemon=True).start()

    def _watch(self, process: psutil.Process) -> None:
        with suppress(psutil.NoSuchProcess):
            while True:
                self.mib = max(self.mib, process.memory_info().rss / 2**20)
                time.sleep(_SAMPLE_S)
