"""Brings in the cryptography that a node's settings choose, and no other."""

import gc

import sealcrypto

if False:
    from sealnode.settings_types import Settings


def load(settings: "Settings") -> None:
    """On official ESP32 firmware, sealcrypto loads each native part when it is first named.

    That takes one large block of the heap for a moment. So it is done before the heap is cut up,
    the largest part first, and never inside something that is timed.
    """
    cipher = "ChaCha20Poly1305" if settings["cipher"] == "chacha20" else "AESGCM"
    curves = ("x25519", "MLKEM768") if "-" in settings["curve"] else (settings["curve"],)
    for name in ("sha256",) if settings["profile"] == "plain" else curves + (cipher, "sha256"):
        gc.collect()
        getattr(sealcrypto, name)
    gc.collect()
