"""sealcrypto/__init__.py on stock firmware, which has no room for all of the machine code at once.

Each part is loaded at the first use of one of its names, and stays until the next reset.
"""

BACKEND = "sealcrypto"

# As keywords the names are interned, and MicroPython's dir() looks only among interned names.
_PART_WITH = dict(
    AESGCM="_aes",
    aes_ctr="_aes",
    ChaCha20Poly1305="_chacha20",
    chacha20="_chacha20",
    hkdf_sha256="_hashes",
    hmac_sha256="_hashes",
    sha256="_hashes",
    MLKEM768="_mlkem",
    mlkem768_encapsulate="_mlkem",
    p521="_p521",
    p521_keypair="_p521",
    p521_public="_p521",
    x25519="_x25519",
    x25519_keypair="_x25519",
    x25519_public="_x25519",
    selftest="_selftest",
)


class InvalidTag(Exception):
    pass


def __getattr__(name: str) -> object:
    if name == "__all__":
        # With ML-KEM too, an ESP32 would have no room for them all.
        return [n for n in _PART_WITH if _PART_WITH[n] != "_mlkem"] + ["BACKEND", "InvalidTag"]
    if name not in _PART_WITH:
        raise AttributeError(name)
    if name == "selftest":
        import gc

        # The largest parts first: each needs the heap in one piece, or makes it double.
        for needed in ("p521", "x25519", "aes_ctr", "chacha20", "sha256"):
            gc.collect()
            __getattr__(needed)
    part = __import__(__name__ + "." + _PART_WITH[name], None, None, (name,))
    globals()[name] = found = getattr(part, name)
    return found
