"""Which of the node's files go to which board, whether frozen or copied. No board has this file.

MicroPython's manifest tool runs it too, so it imports nothing of Sealmote's.
"""

from collections.abc import Collection
from pathlib import Path

FOLDER = Path(__file__).parent
_CPYTHON_ONLY = {
    "packing.py",
    "settings_types.py",
    "boards/cpython.py",
    "boards/linux_i2c.py",
    "links/paho.py",
}
_ONE_PORT_ONLY = {"boards/esp32.py", "boards/esp8266.py", "boards/timed.py"}
_OBSERVER_ONLY = {"protocol/contents.py", "protocol/receiver.py"}
# What a chip gets only when its node needs it. A name that ends in "/" is a whole folder. Each
# extra begins with a package, by which `sealmote flash` knows whether some firmware has it.
EXTRAS = {
    "lab": ("classic/", "lab.py", "protocol/plain.py", "protocol/trial_records.py"),
    "simulation": ("simulation/",),
}


def extras_for(lab: bool, simulated: bool) -> frozenset[str]:
    needed = {"lab": lab, "simulation": simulated}
    return frozenset(extra for extra in EXTRAS if needed[extra])


def package_of(extra: str) -> str:
    return "sealnode." + EXTRAS[extra][0].removesuffix("/")


def files(port: str | None, extras: Collection[str] = ()) -> list[str]:
    """Paths within FOLDER. `port` is a chip's, or None for the host's runtimes, which hold all."""
    if unknown := sorted(set(extras) - EXTRAS.keys()):
        raise ValueError(f'there is no extra "{unknown[0]}"; choose among {", ".join(EXTRAS)}')
    names = {path.relative_to(FOLDER).as_posix() for path in FOLDER.rglob("*.py")} - _CPYTHON_ONLY
    if port:
        names -= _OBSERVER_ONLY | (_ONE_PORT_ONLY - {f"boards/{port}.py"})
        unwanted = tuple(name for extra in EXTRAS if extra not in extras for name in EXTRAS[extra])
        names = {name for name in names if not name.startswith(unwanted)}
    return sorted(names)
