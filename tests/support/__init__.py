"""Where tests find the checkout, its builds and the reference data."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
MICROPYTHON = BUILD / "bin" / "micropython"
ESP8266 = BUILD / "bin" / "micropython-esp8266"
ESP32 = BUILD / "bin" / "micropython-esp32"
PREBUILT = ROOT / "modules" / "sealcrypto" / "prebuilt"
_REFERENCE = Path(os.environ.get("SEALMOTE_REFERENCE", ROOT.parent / "shared"))


def reference(path):
    """A file of third-party reference data, which is kept outside the project."""
    file = _REFERENCE / path
    if not file.exists():
        pytest.skip(f"reference data {path} is absent; SEALMOTE_REFERENCE names its folder")
    return file
