"""What is on a board, before anything is changed."""

import json
import sys


def _head(name: str) -> bytes | None:
    try:
        with open(name, "rb") as file:
            return file.read(64)
    except OSError:
        return None


def _place_of(module: str) -> str | None:
    try:
        path = getattr(__import__(module, None, None, ["__name__"]), "__file__", None)
    except Exception:
        return None
    return "file" if path and _head(path) is not None else "firmware"


def _node() -> tuple[str | None, int | None]:
    try:
        with open("node.json") as file:
            node = json.load(file)
        return str(node["name"]), int(node["generation"])
    except (OSError, ValueError, KeyError, TypeError):
        return None, None


def survey(modules: list[str], our_main: bytes) -> tuple[object, ...]:
    """In the order of the fields of the host's `Survey`."""
    name, generation = _node()
    return (
        sys.platform,
        getattr(sys.implementation, "_mpy", 0),
        {module: _place_of(module) for module in modules},
        getattr(sys.modules.get("sealnode"), "VERSION", None),
        _head("main.py") not in (None, our_main),
        name,
        generation,
        getattr(sys.implementation, "_machine", ""),
    )
