"""Brings in the cryptography that a node's settings choose, and no other."""

import gc
import sys

import sealcrypto
from sealnode import const

if False:
    from sealnode.settings_types import Settings

# How much an ESP8266 allocates between collections, where its _boot.py says 9 KB. Each takes about
# a millisecond. But what is made among much garbage lies scattered, and a hybrid node has no room
# for that.
_COLLECT_BYTES = const(18_000)
_HYBRID_COLLECT_BYTES = const(4_000)


def load(settings: "Settings") -> None:
    """On official ESP32 firmware, sealcrypto loads each native part when it is first named.

    That takes one large block of the heap for a moment. So it is done before the heap is cut up,
    the largest part first, and never inside something that is timed.
    """
    cipher = "ChaCha20Poly1305" if settings["cipher"] == "chacha20" else "AESGCM"
    is_hybrid = "-" in settings["curve"]
    if sys.platform == "esp8266":
        gc.threshold(_HYBRID_COLLECT_BYTES if is_hybrid else _COLLECT_BYTES)
    curves = ("x25519", "MLKEM768") if is_hybrid else (settings["curve"],)
    for name in ("sha256",) if settings["profile"] == "plain" else curves + (cipher, "sha256"):
        gc.collect()
        getattr(sealcrypto, name)
    gc.collect()
