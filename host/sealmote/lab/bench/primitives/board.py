"""Times the primitives on a board, through the MicroPython binding."""

import hashlib
from collections.abc import Sequence

from ....support.errors import UserError
from ..board import attached
from ..common import Progress, Row, Wiring
from .jobs import JOBS, expected, is_keyed, method_of

_SCRIPT, _PATIENCE_S = "bench_primitives", 180


def measure(wiring: Wiring, jobs: Sequence[str], progress: Progress) -> list[Row]:
    """Each result is checked against OpenSSL's."""
    calls = [(*JOBS[job], is_keyed(job), method_of(job)) for job in jobs]
    with attached(wiring, ["sealcrypto"]) as board:
        arguments = _SCRIPT, "time_jobs", calls
        backend, results = board.remote.call(*arguments, patience_s=_PATIENCE_S)
        timing = "hardware" if board.cpu_mhz else "emulated"
        labels = {"backend": backend, "timing": timing, "cpu_mhz": board.cpu_mhz}
        rows = []
        for job, (microseconds, count, digest) in zip(jobs, results, strict=True):
            if digest != hashlib.sha256(expected(job)).hexdigest()[:16]:
                raise UserError(f"the board got {job} wrong; flash its firmware again")
            rows.append({"job": job, "microseconds": microseconds, "calls": count, **labels})
        metered = list(zip(rows, calls, strict=True))
        board.add_energy(_SCRIPT, metered, progress)
    return rows
