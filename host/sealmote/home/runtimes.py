"""The interpreters on which a node can run on this machine."""

import importlib.util
import os
import sys
from pathlib import Path

from ..support.checked_toml import Choice
from ..support.errors import UserError
from ..support.folders import SOURCES


class Runtime(Choice):
    CPYTHON = "cpython"
    MICROPYTHON = "micropython"
    ESP8266 = "esp8266"
    ESP8266_TIMED = "esp8266-timed"
    ESP32 = "esp32"

    @property
    def is_emulated(self) -> bool:
        return self in (Runtime.ESP8266, Runtime.ESP8266_TIMED, Runtime.ESP32)

    def locate(self) -> Path | None:
        """Ours are in a checkout's build/bin, or in the folder that SEALMOTE_RUNTIMES names."""
        if self is Runtime.CPYTHON:
            return Path(sys.executable)
        if self is Runtime.ESP32 and not importlib.util.find_spec("mpy_cross"):
            return None
        folder = os.environ.get("SEALMOTE_RUNTIMES") or SOURCES / "build" / "bin"
        program = Path(folder, f"micropython-{self}" if self.is_emulated else "micropython")
        return program.resolve() if program.exists() else None

    def program(self) -> Path:
        if program := self.locate():
            return program
        extra = ", install the [flash] extra" if self is Runtime.ESP32 else ""
        raise UserError(
            f"the {self} runtime is not built; run `make runtimes` in a checkout{extra} and set"
            " SEALMOTE_RUNTIMES to its build/bin, or use --runtime cpython"
        )
