"""Known answers for each primitive. modules/sealcrypto/common/selftest.c has the same ones.

The loadable package runs this file too, so it keeps to what MicroPython has.
"""

import sys

from . import (
    AESGCM,
    ChaCha20Poly1305,
    aes_ctr,
    chacha20,
    hkdf_sha256,
    hmac_sha256,
    p521,
    p521_public,
    sha256,
    x25519,
    x25519_public,
)

# Every input is a prefix of this. An answer is the start of the SHA-256 of a primitive's outputs,
# which keeps the device's copy small.
_PATTERN = bytes(range(1, 81))
_ANSWERS = {
    "sha256": "355327bb4fecea1a3e7211bb0a8fa069",
    "hkdf": "da3a047a78460d98c33d353c70d1a384",
    "chacha20": "c96403af6c66f1ad109df605c5f2f2d5",
    "aes": "51612a4ae6c728be55529ac44ed49795",
    "x25519": "52c5cb7ca2f7ff4a931507a9e6c16122",
    "p521": "bb60ca398717f5e9e58165bf48ddd559",
    "mlkem768": "81cca141fd3d066affffb4245167f80f",
}


def selftest() -> bool:
    """True, or RuntimeError naming the first primitive that gave a wrong answer."""
    for name, output in _outputs():
        if sha256(output)[:16].hex() != _ANSWERS[name]:
            raise RuntimeError(f"selftest failed: {name}")
    return True


def _outputs() -> list[tuple[str, bytes]]:
    data = _PATTERN
    key, iv, scalar = data[:32], data[:16], data[:66]
    x25519_point, p521_point = x25519_public(key), p521_public(scalar)
    aes = [aes_ctr(key[:n], iv, data) + _round_trip(AESGCM(key[:n])) for n in (16, 24, 32)]
    outputs = [
        ("sha256", data),
        ("hkdf", hmac_sha256(data, data) + hkdf_sha256(iv, key, data, 80)),
        ("chacha20", chacha20(key, iv, data) + _round_trip(ChaCha20Poly1305(key))),
        ("aes", b"".join(aes)),
        ("x25519", x25519_point + x25519(key, x25519_point)),
        ("p521", p521_point + p521(scalar, p521_point)),
    ]
    if "sealcrypto._mlkem" in sys.modules:  # an ESP32 has no room to load every part
        from . import MLKEM768

        public = (kem := MLKEM768(data[:64])).public_key()
        outputs.append(("mlkem768", kem.decapsulate(public[:1088]) + public[32:]))
    return outputs


def _round_trip(cipher: AESGCM | ChaCha20Poly1305) -> bytes:
    nonce, ad = _PATTERN[:12], _PATTERN[:9]
    sealed = cipher.encrypt(nonce, _PATTERN, ad)
    return sealed + cipher.decrypt(nonce, sealed, ad)
