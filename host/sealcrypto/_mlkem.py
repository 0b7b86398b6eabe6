"""ML-KEM-768, of FIPS 203."""

from cryptography.hazmat.primitives.asymmetric.mlkem import MLKEM768PrivateKey, MLKEM768PublicKey

from ._arguments import Buffer, read_exactly, writable

SEED_BYTES, PUBLIC_BYTES, CIPHERTEXT_BYTES = 64, 1184, 1088


class MLKEM768:
    def __init__(self, seed: Buffer, /) -> None:
        self.renew(seed)

    def renew(self, seed: Buffer, /) -> None:
        self._key = MLKEM768PrivateKey.from_seed_bytes(read_exactly(seed, SEED_BYTES, "seed"))

    def public_key(self) -> bytes:
        return self._key.public_key().public_bytes_raw()

    def public_key_into(self, buf: Buffer, /) -> int:
        writable(buf, PUBLIC_BYTES)[:] = self.public_key()
        return PUBLIC_BYTES

    def decapsulate(self, ciphertext: Buffer, /) -> bytes:
        """An altered ciphertext gives an unrelated secret, and no error."""
        return self._key.decapsulate(read_exactly(ciphertext, CIPHERTEXT_BYTES, "ciphertext"))


def mlkem768_encapsulate(public: Buffer, /) -> tuple[bytes, bytes]:
    """A new secret, and its ciphertext."""
    public = read_exactly(public, PUBLIC_BYTES, "public")
    try:
        return MLKEM768PublicKey.from_public_bytes(public).encapsulate()
    except ValueError:
        raise ValueError("public is not a valid key") from None
