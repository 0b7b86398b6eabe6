"""Times sealcrypto's primitives."""

import binascii
import gc
import hashlib
import time

import sealcrypto

if False:
    from typing import Any


def choose(name: str, arguments: "Any", keyed: bool, sealing: "Any") -> "tuple[Any, Any]":
    """A job's function and arguments. `sealing` is what an AEAD is asked to encrypt."""
    make = getattr(sealcrypto, name)
    if keyed:
        return make(*arguments).encrypt, sealing
    if isinstance(make, type):
        return (lambda key: make(key).encrypt(*sealing)), arguments
    return make, arguments


def time_jobs(jobs: "Any", sealing: "Any") -> tuple[str, list[tuple[int, int, str]]]:
    """For each, the median in us of up to 9 calls or a second, their count, and a digest."""
    results = []
    for name, given, keyed in jobs:
        call, arguments = choose(name, given, keyed, sealing)
        times: list[int] = []
        while len(times) < 9 and sum(times) < 1000000:
            gc.collect()
            started = time.ticks_us()
            result = call(*arguments)
            times.append(time.ticks_diff(time.ticks_us(), started))
        digest = binascii.hexlify(hashlib.sha256(result).digest()[:8]).decode()
        results.append((sorted(times)[len(times) // 2], len(times), digest))
    return sealcrypto.BACKEND, results
