"""Updates over the air. A node imports this only while it has one to see to."""

import sys

from sealnode import const

# In INSTALLED and PROGRESS. docs/reference/protocol.md describes the exchange.
PROGRESS_FIELDS = ">8sIB"  # the update's id, the bytes that have come, 1 if it failed; then why
PIECE_FIELDS = ">8sI"  # the id, and where in the update the rest of the record belongs
OFFER_FIELDS = ">8sII32s"  # the id, OFFER, the update's length and its SHA-256
OFFER = const(0xFFFFFFFF)


def unload() -> None:
    """Gives a chip back the heap that this package took."""
    if sys.implementation.name == "micropython":
        for name in [name for name in sys.modules if name.startswith(__name__)]:
            del sys.modules[name]
        if hasattr(sys.modules["sealnode"], "update"):
            delattr(sys.modules["sealnode"], "update")
