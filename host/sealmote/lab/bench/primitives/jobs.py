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
_MLKEM_SEED = _fixed("mlkem", 64)
_MLKEM_CIPHERTEXT = _fixed("ciphertext", 1088)  # it is rejected, which takes the same work
_AEAD_ARGUMENTS = _fixed("nonce", 12), _MESSAGE, _fixed("ad", 9)

# A name in sealcrypto, and its arguments. A class then has a method called.
JOBS: dict[str, tuple[str, tuple[bytes, ...]]] = {
    "x25519-shared": ("x25519", _X25519),
    "x25519-keygen": ("x25519_public", _X25519[:1]),
    "p521-shared": ("p521", _P521),
    "p521-keygen": ("p521_public", _P521[:1]),
    "mlkem768-keygen": ("MLKEM768", (_MLKEM_SEED,)),
    "mlkem768-decapsulate": ("MLKEM768", (_MLKEM_SEED,)),
    "chacha20": ("chacha20", (_KEY, _IV, _MESSAGE)),
    "chacha20-poly1305": ("ChaCha20Poly1305", (_KEY,)),
    **{f"aes{n}-ctr": ("aes_ctr", (_KEY[: n // 8], _IV, _MESSAGE)) for n in (128, 192, 256)},
    **{f"aes{n}-gcm{k}": ("AESGCM", (_KEY[: n // 8],)) for k in ("", "-keyed") for n in (128, 256)},
    "sha256": ("sha256", (_MESSAGE,)),
}


def is_keyed(job: str) -> bool:
    """Whether making its object is left out."""
    return job.endswith(("-keyed", "-decapsulate"))


def method_of(job: str) -> tuple[str, tuple[bytes, ...]]:
    """Its name and arguments, for a job of a class."""
    if not job.startswith("mlkem"):
        return "encrypt", _AEAD_ARGUMENTS
    return ("decapsulate", (_MLKEM_CIPHERTEXT,)) if is_keyed(job) else ("public_key", ())


def expected(job: str) -> bytes:
    """OpenSSL's result, since that is what CPython's sealcrypto calls."""
    name, arguments = JOBS[job]
    result = getattr(sealcrypto, name)(*arguments)
    method, given = method_of(job)
    return result if isinstance(result, bytes) else bytes(getattr(result, method)(*given))


def choose(names: Sequence[str]) -> list[str]:
    """The named jobs in the table's order, or all of them if none is named."""
    check_names("job", names, JOBS)
    return [job for job in JOBS if job in names or not names]


def inputs_as_c() -> str:
    names = "key iv nonce ad message x25519_private x25519_peer p521_private p521_peer"
    names += " mlkem_seed mlkem_ciphertext"
    nonce, message, ad = _AEAD_ARGUMENTS
    inputs = _KEY, _IV, nonce, ad, message, *_X25519, *_P521, _MLKEM_SEED, _MLKEM_CIPHERTEXT
    return "".join(
        f"unsigned char {name}[] __attribute__((aligned(4))) = {{{', '.join(map(str, value))}}};\n"
        for name, value in zip(names.split(), inputs, strict=True)
    )
