"""What MicroPython and Espressif publish, as official.toml pins it."""

import tomllib
from pathlib import Path
from typing import Any

from .downloads import Download

FILE = Path(__file__).with_suffix(".toml")


def pins() -> dict[str, Any]:
    return tomllib.loads(FILE.read_text())


def firmware(board: str) -> Download:
    return Download(f"official MicroPython {pins()['release']}", **pins()["firmware"][board])


def esp8266_toolchain() -> Download:
    return Download("MicroPython's ready ESP8266 toolchain", **pins()["toolchain"])
