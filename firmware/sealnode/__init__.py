"""The Sealmote node and its protocol, in the Python that both MicroPython and CPython run.

MicroPython's compiler drops annotations and `if False:` blocks, so types cost a node nothing.
Annotations that name an import from such a block are quoted, for CPython's sake.
"""

VERSION = "0.1.0"

if False:
    from typing import TypeVar

    from sealnode.app import App

    T = TypeVar("T")


class Stop(Exception):
    """The node cannot go on, and a restart would not help. The text names the next step."""


def connect() -> "App":
    """The node, for a main.py of your own. Declare its values, and then call `run` or `step`."""
    import sys

    from sealnode.settings import chosen, go_back

    # It may choose an update's code, so it comes before the other imports.
    settings = None if "sealnode.app.loading" in sys.modules else chosen()
    try:
        if settings:
            from sealnode.suite import load

            load(settings)
        from sealnode.app.loading import connected

        return connected(settings)
    except Exception as error:
        go_back(settings, error)
        raise


def const(value: "T") -> "T":
    """MicroPython's compiler folds `const(...)` by name. This stands in for it on CPython."""
    return value
