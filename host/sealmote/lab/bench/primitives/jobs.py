"""The jobs: their inputs, and the call of `sealcrypto` that each one stands for."""

import hashlib
from collections.abc import Sequence

import sealcrypto

from ..common import check_names


def _fixed(name: str, length: int) -> bytes:
    return hashlib.shake_128(name.encode()).digest(length)


_KEY, _MESSAGE = _fixed("key", 32), _fixed("message", 128)
# Libraries split these 16 bytes into counter and nonce in different ways. With zeros at both ends,
# every counter starts at 0 and none carries.
_IV = bytes(4) + _fixed("iv", 8) + bytes(4)
_X25519 = _fixed("x25519", 32), sealcrypto.x25519_public(_fixed("peer", 32))
_P521 = b"\1" + _fixed("p521", 65), sealcrypto.p521_public(b"\0" + _fixed("peer", 65))
AEAD_ARGUMENTS = _fixed("nonce", 12), _MESSAGE, _fixed("ad", 9)

# A name in sealcrypto, and its arguments. A class then has `encrypt` called with AEAD_ARGUMENTS.
JOBS: dict[str, tuple[str, tuple[bytes, ...]]] = {
    "x25519-shared": ("x25519", _X25519),
    "x25519-keygen": ("x25519_public", _X25519[:1]),
    "p521-shared": ("p521", _P521),
    "p521-keygen": ("p521_public", _P521[:1]),
    "chacha20": ("chacha20", (_KEY, _IV, _MESSAGE)),
    "chacha20-poly1305": ("ChaCha20Poly1305", (_KEY,)),
    **{f"aes{n}-ctr": ("aes_ctr", (_KEY[: n // 8], _IV, _MESSAGE)) for n in (128, 192, 256)},
    **{f"aes{n}-gcm{k}": ("AESGCM", (_KEY[: n // 8],)) for k in ("", "-keyed") for n in (128, 256)},
    "sha256": ("sha256", (_MESSAGE,)),
}


def expected(job: str) -> bytes:
    """OpenSSL's result, since that is what CPython's sealcrypto calls."""
    name, arguments = JOBS[job]
    result = getattr(sealcrypto, name)(*arguments)
    return result if isinstance(result, bytes) else bytes(result.encrypt(*AEAD_ARGUMENTS))


def choose(names: Sequence[str]) -> list[str]:
    """The named jobs in the table's order, or all of them if none is named."""
    check_names("job", names, JOBS)
    return [job for job in JOBS if job in names or not names]


def inputs_as_c() -> str:
    names = "key iv nonce ad message x25519_private x25519_peer p521_private p521_peer"
    nonce, message, ad = AEAD_ARGUMENTS
    inputs = _KEY, _IV, nonce, ad, message, *_X25519, *_P521
    return "".join(
        f"unsigned char {name}[] __attribute__((aligned(4))) = {{{', '.join(map(str, value))}}};\n"
        for name, value in zip(names.split(), inputs, strict=True)
    )
