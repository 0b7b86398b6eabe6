"""A `sealmote serve` under load, and what it uses. Only Linux tells the latter."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from ...home.folder import Home
from ...support import processes
from ...support.errors import UserError

_GRACE_S = 30


class Served:
    def __init__(self, home: Home, mqtt_port: int) -> None:
        self._log = home.folder / "serve.log"
        words = ["serve", "--json", "--home", str(home.folder), "--mqtt-port", str(mqtt_port)]
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                processes.tethered([sys.executable, "-m", "sealmote", *words]),
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self._proc = Path("/proc", str(self._process.pid))

    def await_ready(self) -> str:
        """Gives the broker's description."""
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise self._failure()
        return str(json.loads(line)["broker"])

    def check(self) -> None:
        if self.has_ended():
            raise self._failure()

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def interrupt(self) -> None:
        self._process.terminate()

    def close(self) -> None:
        self.interrupt()
        try:
            self._process.communicate(timeout=_GRACE_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def cpu_s(self) -> float | None:
        return _cpu_s(self._proc)

    def thread_cpu_s(self) -> dict[str, float]:
        return {task.name: _cpu_s(task) or 0 for task in self._proc.glob("task/*")}

    def broker_cpu_s(self) -> float | None:
        children = _read(self._proc / "task" / self._proc.name / "children").split()
        return _cpu_s(Path("/proc", children[0])) if children else None

    def written_bytes(self) -> int | None:
        found = re.search(r"^write_bytes: (\d+)", _read(self._proc / "io"), re.MULTILINE)
        return int(found[1]) if found else None

    def peak_bytes(self) -> int | None:
        found = re.search(r"VmHWM:\s*(\d+) kB", _read(self._proc / "status"))
        return int(found[1]) * 1024 if found else None

    def _failure(self) -> UserError:
        status = self._process.wait()
        last = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
        return UserError(f"serve stopped with status {status}: {last.removeprefix('error: ')}")


def file_system(folder: Path) -> str | None:
    device = folder.stat().st_dev
    for mount in _read(Path("/proc/self/mountinfo")).splitlines():
        if mount.split()[2] == f"{os.major(device)}:{os.minor(device)}":
            return mount.partition(" - ")[2].split()[0]
    return None


def _cpu_s(proc: Path) -> float | None:
    """Of a process or a thread, in user and kernel mode."""
    fields = _read(proc / "stat").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") if fields else None


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
