"""A timed ESP8266's key and sealing times, on an idle computer and on a loaded one."""

import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from sealmote.home.folder import Home
from sealmote.home.serve_process import ServeProcess
from sealmote.lab.report.analysis import analyse

MOST_CHANGE = 0.02
_READINGS = 100


def mean_times_us(folder: Path, spinners: int) -> list[float]:
    home = Home.create(folder, "serve = {http_port = 0, mqtt_port = 0}\ndashboard.port = 0\n")
    home.add_node("sensor", {"agreement": "ephemeral", "interval_s": 0.25})
    with ServeProcess(home) as serve, ExitStack() as stack:
        serve.await_ready()
        for _ in range(spinners):
            stack.callback(
                stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: 0"])).kill
            )
        run = "node", "run", "sensor", "--runtime", "esp8266-timed", "--count", str(_READINGS)
        subprocess.run([sys.executable, "-m", "sealmote", *run, "--home", folder], check=True)
    cell = max(analyse(home.store_file).cells, key=lambda each: each.messages)
    return [cell.mean_us(delay) or 0 for delay in ("node_key", "encrypt")]


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        idle = mean_times_us(Path(folder, "idle"), 0)
        loaded = mean_times_us(Path(folder, "loaded"), 4 * (os.cpu_count() or 1))
    for name, one, other in zip(("key", "sealing"), idle, loaded, strict=True):
        print(
            f"{name}: {one:,.1f} us idle, {other:,.1f} us loaded: {other / one - 1:+.2%} (modelled)"
        )
    return all(abs(other / one - 1) < MOST_CHANGE for one, other in zip(idle, loaded, strict=True))


if __name__ == "__main__":
    sys.exit(not main())
