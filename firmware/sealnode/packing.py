"""Which of the node's files go to which board, whether frozen or copied. No board has this file.

MicroPython's manifest tool runs it too, so it imports nothing of Sealmote's.
"""

from pathlib import Path

FOLDER = Path(__file__).parent
_CPYTHON_ONLY = {"packing.py", "boards/cpython.py", "boards/linux_i2c.py", "links/paho.py"}
_ONE_PORT_ONLY = {"boards/esp32.py", "boards/esp8266.py"}
_OBSERVER_ONLY = {"protocol/contents.py", "protocol/receiver.py"}


def files(port: "str | None") -> "list[str]":
    """Paths within FOLDER. `port` is a chip's, or None for the runtimes that the tests use."""
    names = {path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("*.py")} - _CPYTHON_ONLY
    if port:
        names -= _OBSERVER_ONLY | (_ONE_PORT_ONLY - {f"boards/{port}.py"})
    return sorted(names)
