"""Types of the sealcrypto module, for editors and checkers. See docs/reference/sealcrypto.md."""

from typing_extensions import Buffer

BACKEND: str

class InvalidTag(Exception): ...

class _Aead:
    def encrypt(self, nonce: Buffer, data: Buffer, ad: Buffer | None, /) -> bytes:
        """The ciphertext and its 16-byte tag. Never use a 12-byte nonce twice with one key."""

    def decrypt(self, nonce: Buffer, data: Buffer, ad: Buffer | None, /) -> bytes:
        """The plaintext, or InvalidTag."""

    def encrypt_into(self, nonce: Buffer, data: Buffer, ad: Buffer | None, buf: Buffer, /) -> int:
        """Like encrypt, into the start of `buf`. Returns the number of bytes written."""

    def decrypt_into(self, nonce: Buffer, data: Buffer, ad: Buffer | None, buf: Buffer, /) -> int:
        """Like decrypt, into the start of `buf`, which InvalidTag leaves unchanged."""

class ChaCha20Poly1305(_Aead):
    def __init__(self, key: Buffer, /) -> None:
        """`key` has 32 bytes."""

class AESGCM(_Aead):
    def __init__(self, key: Buffer, /) -> None:
        """`key` has 16, 24 or 32 bytes."""

class MLKEM768:
    def __init__(self, seed: Buffer, /) -> None:
        """`seed` is 64 random bytes."""

    def renew(self, seed: Buffer, /) -> None:
        """Becomes the key of another seed, in the same memory."""

    def public_key(self) -> bytes: ...
    def public_key_into(self, buf: Buffer, /) -> int: ...
    def decapsulate(self, ciphertext: Buffer, /) -> bytes:
        """The 32-byte secret. An altered ciphertext gives an unrelated one, and no error."""

def mlkem768_encapsulate(public: Buffer, /) -> tuple[bytes, bytes]:
    """A new secret, and its ciphertext."""

def aes_ctr(key: Buffer, iv: Buffer, data: Buffer, /) -> bytes: ...
def chacha20(key: Buffer, iv: Buffer, data: Buffer, /) -> bytes: ...
def sha256(data: Buffer, /) -> bytes: ...
def hmac_sha256(key: Buffer, data: Buffer, /) -> bytes: ...
def hkdf_sha256(salt: Buffer | None, ikm: Buffer, info: Buffer | None, length: int, /) -> bytes: ...
def x25519_keypair() -> tuple[bytes, bytes]: ...
def x25519_public(private: Buffer, /) -> bytes: ...
def x25519(private: Buffer, peer: Buffer, /) -> bytes: ...
def p521_keypair() -> tuple[bytes, bytes]: ...
def p521_public(private: Buffer, /) -> bytes: ...
def p521(private: Buffer, peer: Buffer, /) -> bytes: ...
def selftest() -> bool: ...
