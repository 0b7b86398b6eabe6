"""The jobs: their inputs, and the answers that OpenSSL gives for them."""

import hashlib
from collections.abc import Callable, Sequence
from functools import partial

from cryptography.hazmat.primitives.asymmetric import ec, x25519
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from ...support.errors import UserError


def _fixed(name: str, length: int) -> bytes:
    return hashlib.shake_128(name.encode()).digest(length)


def _p521_key(scalar: bytes) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(scalar), ec.SECP521R1())


def _p521_point(key: ec.EllipticCurvePrivateKey) -> bytes:
    return key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)


_KEY, _NONCE, _AD = _fixed("key", 32), _fixed("nonce", 12), _fixed("ad", 9)
_MESSAGE = _fixed("message", 128)
# Libraries split these 16 bytes into counter and nonce in different ways. With zeros at both ends,
# every counter starts at 0 and none carries.
_IV = bytes(4) + _fixed("iv", 8) + bytes(4)
_X25519 = x25519.X25519PrivateKey.from_private_bytes(_fixed("x25519", 32))
_X25519_PEER = x25519.X25519PrivateKey.from_private_bytes(_fixed("peer", 32)).public_key()
_P521_SCALAR = b"\1" + _fixed("p521", 65)
_P521, _P521_PEER = _p521_key(_P521_SCALAR), _p521_key(_fixed("peer", 65))


def _aes_ctr(key: bytes) -> bytes:
    return Cipher(algorithms.AES(key), modes.CTR(_IV)).encryptor().update(_MESSAGE)


def _aes_gcm(key: bytes) -> bytes:
    return aead.AESGCM(key).encrypt(_NONCE, _MESSAGE, _AD)


ANSWERS: dict[str, Callable[[], bytes]] = {
    "x25519-shared": lambda: _X25519.exchange(_X25519_PEER),
    "x25519-keygen": lambda: _X25519.public_key().public_bytes_raw(),
    "p521-shared": lambda: _P521.exchange(ec.ECDH(), _P521_PEER.public_key()),
    "p521-keygen": lambda: _p521_point(_P521),
    "chacha20": lambda: Cipher(algorithms.ChaCha20(_KEY, _IV), None).encryptor().update(_MESSAGE),
    "chacha20-poly1305": lambda: aead.ChaCha20Poly1305(_KEY).encrypt(_NONCE, _MESSAGE, _AD),
    **{f"aes{bits}-ctr": partial(_aes_ctr, _KEY[: bits // 8]) for bits in (128, 192, 256)},
    **{
        f"aes{bits}-gcm{keyed}": partial(_aes_gcm, _KEY[: bits // 8])
        for keyed in ("", "-keyed")
        for bits in (128, 256)
    },
    "sha256": lambda: hashlib.sha256(_MESSAGE).digest(),
}


def choose(names: Sequence[str]) -> list[str]:
    """The named jobs in the table's order, or all of them if none is named."""
    for name in names:
        if name not in ANSWERS:
            raise UserError(f"there is no job {name!r}; choose among {', '.join(ANSWERS)}")
    return [job for job in ANSWERS if job in names or not names]


def inputs_as_c() -> str:
    inputs = {
        "key": _KEY,
        "iv": _IV,
        "nonce": _NONCE,
        "ad": _AD,
        "message": _MESSAGE,
        "x25519_private": _X25519.private_bytes_raw(),
        "x25519_peer": _X25519_PEER.public_bytes_raw(),
        "p521_private": _P521_SCALAR,
        "p521_peer": _p521_point(_P521_PEER),
    }
    return "".join(
        f"unsigned char {name}[] __attribute__((aligned(4))) = {{{', '.join(map(str, value))}}};\n"
        for name, value in inputs.items()
    )
