"""How a node that has given up leaves its board. Imported only when one does."""

import sys
import time

from sealnode import const

_BATTERY_RETRY_MS = const(600_000)
_CONSOLE_MS = const(100)  # for the last line to leave a serial port


def halt(on_battery: bool) -> None:
    """A chip is left at its prompt with the radio off, or asleep. It needs no working Board."""
    if not sys.platform.startswith("esp"):
        sys.exit(1)
    try:
        import machine
        import network
    except ImportError:  # an emulated board
        if sys.platform == "esp8266":
            sys.exit(1)
        return  # after sys.exit, an ESP32 runs main.py again at once
    if on_battery:  # this turns the radio off too, without the ESP8266's write to flash
        time.sleep(_CONSOLE_MS / 1000)
        machine.deepsleep(_BATTERY_RETRY_MS)
    for number in (network.STA_IF, network.AP_IF):
        try:
            interface = network.WLAN(number)
            if interface.active():
                interface.active(False)
        except (OSError, RuntimeError):  # a driver that cannot start has no radio on
            pass
