"""Where tests find the checkout and its builds."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
MICROPYTHON = BUILD / "bin" / "micropython"
ESP8266 = BUILD / "bin" / "micropython-esp8266"
ESP32 = BUILD / "bin" / "micropython-esp32"
PREBUILT = ROOT / "modules" / "sealcrypto" / "prebuilt"
