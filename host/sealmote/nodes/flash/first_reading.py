"""Waits for a new key's first reading, and meanwhile shows what the board prints."""

import time

from ...home.folder import Home
from ...store import database, latest
from ...support.errors import UserError
from .console import Console
from .dialogue import Dialogue

_PATIENCE_S = 120
_GAVE_UP = "stopped: "
_FAULTS = ("crash: ", "link: ", "sensor: ", "MemoryError")  # how the node's complaints begin


def wait(
    home: Home, name: str, generation: int, dials: str, console: Console, dialogue: Dialogue
) -> dict[str, float | None]:
    deadline = time.monotonic() + _PATIENCE_S
    shown: set[str] = set()
    fault = None
    while time.monotonic() < deadline:
        for line in console.lines(0.2):
            if line.startswith(_GAVE_UP):
                raise UserError(f"{name} is set up, but has {line}")
            if line.startswith(_FAULTS):
                fault = None if line == "link: working again" else line
            if line not in shown:  # a board that keeps restarting says the same each time
                shown.add(line)
                dialogue.say(f"  {name}: {line}")
        with database.reading(home.store_file) as db:
            if values := latest.first_values(db, name, generation):
                return values
    advice = f"check the Wi-Fi password, and that a firewall lets it reach {dials}"
    raise UserError(
        f"{name} is set up, but sent nothing in {_PATIENCE_S} s; "
        + (f"it says: {fault}" if fault else advice)
    )
