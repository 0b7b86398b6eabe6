"""What a `serve` under load uses. A figure that the system does not give is None."""

import time
from contextlib import suppress
from pathlib import Path

import psutil


class Usage:
    """From now on."""

    def __init__(self, serve: psutil.Process) -> None:
        self._serve, self._began = serve, time.monotonic()
        self._before = self._totals()

    def rates(self) -> dict[str, int | None]:
        """CPU is as a share of one core."""
        elapsed_s = time.monotonic() - self._began
        rates = {k: (n - self._before.get(k, 0)) / elapsed_s for k, n in self._totals().items()}
        threads = (rate for key, rate in rates.items() if key.startswith("thread"))
        found = {f"{p}_cpu_pct": rates.get(p) for p in ("serve", "broker", "generator")}
        found["written_bytes_per_s"] = rates.get("written")
        found["handed_bytes_per_s"] = rates.get("handed")
        found["serve_cpu_us_per_s"] = 1e4 * rates["serve"] if "serve" in rates else None
        found["busiest_thread_cpu_pct"] = max(threads, default=None)
        return {key: None if rate is None else round(rate) for key, rate in found.items()}

    def _totals(self) -> dict[str, float]:
        """CPU time is in hundredths of a second, so that its rate is a percentage."""
        totals = {"generator": 100 * time.process_time()}
        with suppress(psutil.Error):  # macOS tells only root of another process's threads
            processes = self._serve, *self._serve.children()
            for name, process in zip(("serve", "broker"), processes, strict=False):
                totals[name] = 100 * (process.cpu_times().user + process.cpu_times().system)
            for thread in self._serve.threads():
                totals[f"thread {thread.id}"] = 100 * (thread.user_time + thread.system_time)
            if not psutil.MACOS:
                totals["written"] = self._serve.io_counters().write_bytes
            if psutil.LINUX:  # `written` rounds each change up to the file system's blocks
                totals["handed"] = self._serve.io_counters().write_chars
        return totals


def file_system(folder: Path) -> str | None:
    """Of two mounts in one place, the later hides the earlier."""
    kinds = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    return next((kinds[each] for each in folder.resolve().parents if each in kinds), None)
