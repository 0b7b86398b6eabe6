"""Updates over the air. A node imports this only while it has one to see to."""

import sys


def unload() -> None:
    """Gives a chip back the heap that this package took."""
    if sys.implementation.name == "micropython":
        for name in [name for name in sys.modules if name.startswith(__name__)]:
            del sys.modules[name]
        if hasattr(sys.modules["sealnode"], "update"):
            delattr(sys.modules["sealnode"], "update")
