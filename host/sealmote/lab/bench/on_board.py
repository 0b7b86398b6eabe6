"""Times the primitives on a board, through the MicroPython binding."""

import hashlib
from collections.abc import Sequence
from typing import Any

import sealcrypto

from ...nodes.flash.remote import Remote
from ...support.errors import UserError

_KEY, _MESSAGE, _SCALAR = bytes(range(32)), bytes(range(128)), b"\1" + bytes(range(100, 165))
_NONCE, _AD, _IV = bytes(range(12)), bytes(range(9)), bytes(16)
_SEALING = (_NONCE, _MESSAGE, _AD)
# Each job is a name in sealcrypto and its arguments. A class is then asked to encrypt _SEALING.
_CALLS: dict[str, tuple[str, tuple[bytes, ...]]] = {
    "x25519-shared": ("x25519", (_KEY, sealcrypto.x25519_public(_KEY[::-1]))),
    "x25519-keygen": ("x25519_public", (_KEY,)),
    "p521-shared": ("p521", (_SCALAR, sealcrypto.p521_public(b"\0" + _SCALAR[1:]))),
    "p521-keygen": ("p521_public", (_SCALAR,)),
    "chacha20": ("chacha20", (_KEY, _IV, _MESSAGE)),
    "chacha20-poly1305": ("ChaCha20Poly1305", (_KEY,)),
    **{f"aes{n}-ctr": ("aes_ctr", (_KEY[: n // 8], _IV, _MESSAGE)) for n in (128, 192, 256)},
    **{f"aes{n}-gcm{k}": ("AESGCM", (_KEY[: n // 8],)) for k in ("", "-keyed") for n in (128, 256)},
    "sha256": ("sha256", (_MESSAGE,)),
}
CHOOSE = f"""\
def _choose(name, arguments, keyed):
    import sealcrypto
    make, sealing = getattr(sealcrypto, name), {_SEALING!r}
    if keyed:
        return make(*arguments).encrypt, sealing
    if isinstance(make, type):
        return (lambda key: make(key).encrypt(*sealing)), arguments
    return make, arguments
"""
# The median of up to 9 calls, and of fewer when they have taken a second.
_SCRIPT = """\
def _bench(calls):
    import binascii, gc, hashlib, time
    import sealcrypto
    try:
        import machine
        hertz = machine.freq()
    except (ImportError, AttributeError):
        hertz = None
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
    answer((hertz, sealcrypto.BACKEND, results))
_bench(%r)
"""


def call_of(job: str) -> tuple[str, tuple[bytes, ...], bool]:
    """The arguments of the board's `_choose`."""
    return *_CALLS[job], job.endswith("-keyed")


def measure(remote: Remote, jobs: Sequence[str]) -> list[dict[str, Any]]:
    """Each result is checked against OpenSSL's."""
    hertz, backend, results = remote.ask(CHOOSE + _SCRIPT % [call_of(job) for job in jobs], 180)
    rows = []
    for job, (microseconds, count, digest) in zip(jobs, results, strict=True):
        if digest != hashlib.sha256(_expected(job)).hexdigest()[:16]:
            raise UserError(f"the board got {job} wrong; flash its firmware again")
        rows.append(
            {
                "job": job,
                "microseconds": microseconds,
                "calls": count,
                "backend": backend,
                "timing": "hardware" if hertz else "emulated",
                "cpu_mhz": hertz and hertz // 1_000_000,
            }
        )
    return rows


def _expected(job: str) -> bytes:
    name, arguments = _CALLS[job]
    result = getattr(sealcrypto, name)(*arguments)
    return result if isinstance(result, bytes) else bytes(result.encrypt(*_SEALING))
