"""Times the primitives on a board, through the MicroPython binding."""

import hashlib
from collections.abc import Sequence

from ....support.errors import UserError
from ..board import attached
from ..common import Progress, Row, Wiring
from .jobs import AEAD_ARGUMENTS, JOBS, expected

_PATIENCE_S = 180
_CHOOSE = f"""\
def _choose(name, arguments, keyed):
    import sealcrypto
    make, sealing = getattr(sealcrypto, name), {AEAD_ARGUMENTS!r}
    if keyed:
        return make(*arguments).encrypt, sealing
    if isinstance(make, type):
        return (lambda key: make(key).encrypt(*sealing)), arguments
    return make, arguments
"""
# The median of up to 9 calls, and of fewer when they have taken a second.
_TIME = """\
def _bench(calls):
    import binascii, gc, hashlib, time
    import sealcrypto
    results = []
    for each in calls:
        call, arguments = _choose(*each)
        times = []
        while len(times) < 9 and sum(times) < 1000000:
            gc.collect()
            started = time.ticks_us()
            result = call(*arguments)
            times.append(time.ticks_diff(time.ticks_us(), started))
        digest = binascii.hexlify(hashlib.sha256(result).digest()[:8]).decode()
        results.append((sorted(times)[len(times) // 2], len(times), digest))
    answer((sealcrypto.BACKEND, results))
_bench(%r)
"""


def measure(wiring: Wiring, jobs: Sequence[str], progress: Progress) -> list[Row]:
    """Each result is checked against OpenSSL's."""
    calls = [(*JOBS[job], job.endswith("-keyed")) for job in jobs]
    with attached(wiring, ["sealcrypto"]) as board:
        backend, results = board.remote.ask(_CHOOSE + _TIME % calls, _PATIENCE_S)
        timing = "hardware" if board.cpu_mhz else "emulated"
        labels = {"backend": backend, "timing": timing, "cpu_mhz": board.cpu_mhz}
        rows = []
        for job, (microseconds, count, digest) in zip(jobs, results, strict=True):
            if digest != hashlib.sha256(expected(job)).hexdigest()[:16]:
                raise UserError(f"the board got {job} wrong; flash its firmware again")
            rows.append({"job": job, "microseconds": microseconds, "calls": count, **labels})
        board.add_energy(_CHOOSE, list(zip(rows, calls, strict=True)), progress)
    return rows
