"""Times sealcrypto's primitives."""

import binascii
import gc
import hashlib
import time

import sealcrypto

if False:
    from typing import Any


def choose(name: str, arguments: "Any", keyed: bool, then: "Any") -> "tuple[Any, Any]":
    """A job's function and arguments. `then` is a class's method, and what it is given."""
    make = getattr(sealcrypto, name)
    method, given = then
    if keyed:
        return getattr(make(*arguments), method), given
    if isinstance(make, type):
        return (lambda key: getattr(make(key), method)(*given)), arguments
    return make, arguments


def time_jobs(jobs: "Any") -> tuple[str, list[tuple[int, int, str]]]:
    """For each, the median in us of up to 9 calls or a second, their count, and a digest."""
    results = []
    for job in jobs:
        call, arguments = choose(*job)
        times: list[int] = []
        while len(times) < 9 and sum(times) < 1000000:
            gc.collect()
            started = time.ticks_us()
            result = call(*arguments)
            times.append(time.ticks_diff(time.ticks_us(), started))
        digest = binascii.hexlify(hashlib.sha256(result).digest()[:8]).decode()
        results.append((sorted(times)[len(times) // 2], len(times), digest))
    return sealcrypto.BACKEND, results
