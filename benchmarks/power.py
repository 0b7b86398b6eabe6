"""The memory and disk of 72 hours at 1 kHz, through the recorder and into the store."""

import argparse
import math
import resource
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np

from sealmote.lab.power import store
from sealmote.lab.power.meter import Model
from sealmote.lab.power.recorder import Recorder, recording
from sealmote.lab.power.samples import Break, Samples

HOURS = 72
PERIOD_US = 1000
SAMPLES = HOURS * 3600 * 10**6 // PERIOD_US
SAMPLES_A_READ = 4000
MOST_DISK_BYTES = 200 * 10**6
MOST_GROWTH_BYTES = 5 * 10**6  # from the first quarter's peak to the last's
MOST_AHEAD_S = 3600  # of the store, which a meter in real time never outruns


class HurriedMeter:
    """Gives the same noisy seconds again and again, as fast as they are stored."""

    model = Model("hurried", "a meter in a hurry", PERIOD_US / 1e6, None)

    def __init__(self) -> None:
        noise = np.random.default_rng(0)
        self._volts = noise.normal(5, 0.01, SAMPLES_A_READ)
        self._amps = noise.uniform(0.02, 0.3, SAMPLES_A_READ)
        self._at = time.time_ns() // 1000 + PERIOD_US * np.arange(SAMPLES_A_READ)
        self._given = 0
        self.recorder: Recorder | None = None
        self.peaks: list[int] = []
        self.finished = threading.Event()

    def joules(self) -> float:
        watts = self._volts * self._amps
        total = watts.sum() * (SAMPLES // SAMPLES_A_READ) - (watts[0] + watts[-1]) / 2
        return float(total * PERIOD_US / 1e6)

    def read(self) -> list[Samples | Break]:
        if self._given == SAMPLES:
            self.finished.set()
        ahead = not self.recorder or self.recorder.status().unstored_s > MOST_AHEAD_S
        if ahead or self.finished.is_set():
            time.sleep(0.02)
            return []
        at = self._at + self._given * PERIOD_US
        self._given += SAMPLES_A_READ
        if self._given % (SAMPLES // 4) == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            self.peaks.append(peak * (1 if sys.platform == "darwin" else 1024))
        return [Samples(at, self._volts, self._amps)]

    def close(self) -> None:
        pass


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--under", type=Path, default=tempfile.gettempdir(), metavar="DIR")
    meter = HurriedMeter()
    with tempfile.TemporaryDirectory(dir=parser.parse_args().under) as folder:
        path = Path(folder) / "power.sqlite"
        with recording(path, "node", lambda: meter, "simulated") as meter.recorder:
            while not meter.finished.wait(1):
                if fault := meter.recorder.status().fault:
                    sys.exit(fault)
            disk = sum(file.stat().st_size for file in path.parent.glob("power.sqlite*"))
        disk = max(disk, path.stat().st_size)
        with store.reading(path) as db:
            query = "SELECT count(*), sum(steps), sum(joules) FROM bins"
            bins, steps, joules = db.execute(query).fetchone()
    print(
        f"{SAMPLES:,} simulated samples in {bins:,} bins: {disk / 1e6:.1f} MB of disk,"
        f" {time.process_time():.0f} s of CPU, and a peak after each quarter of"
        f" {', '.join(f'{peak / 1e6:.1f}' for peak in meter.peaks)} MB"
    )
    if steps != SAMPLES - 1 or not math.isclose(joules, meter.joules(), rel_tol=1e-9):
        sys.exit(f"the store has {steps:,} steps and {joules} J, not {meter.joules()} J")
    if disk >= MOST_DISK_BYTES or meter.peaks[-1] - meter.peaks[0] > MOST_GROWTH_BYTES:
        sys.exit("the store passed its limit, or memory grew")


if __name__ == "__main__":
    main()
