"""The CPython twin of the sealcrypto C module, over pyca/cryptography.

Results, exceptions and their messages are those of the C module.
docs/reference/sealcrypto.md describes both.
"""

from ._aead import AESGCM, ChaCha20Poly1305, InvalidTag
from ._curves import p521, p521_keypair, p521_public, x25519, x25519_keypair, x25519_public
from ._hashes import hkdf_sha256, hmac_sha256, sha256
from ._mlkem import MLKEM768, mlkem768_encapsulate
from ._streams import aes_ctr, chacha20

# isort: split
from ._selftest import selftest  # last, since it imports the others from here

BACKEND: str = "openssl"

__all__ = [
    "AESGCM",
    "BACKEND",
    "MLKEM768",
    "ChaCha20Poly1305",
    "InvalidTag",
    "aes_ctr",
    "chacha20",
    "hkdf_sha256",
    "hmac_sha256",
    "mlkem768_encapsulate",
    "p521",
    "p521_keypair",
    "p521_public",
    "selftest",
    "sha256",
    "x25519",
    "x25519_keypair",
    "x25519_public",
]
