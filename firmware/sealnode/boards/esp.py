"""A real ESP8266, ESP32, ESP32-S3 or ESP32-C3."""

import sys
import time

import machine

from sealnode import const
from sealnode.boards.micropython import MicroPythonBoard
from sealnode.boards.wifi import Wifi

if sys.platform == "esp8266":
    from sealnode.boards.esp8266 import Port
else:
    from sealnode.boards.esp32 import Port

if False:
    import socket
    from collections.abc import Callable
    from typing import Any

    from sealnode.boards import Bus
    from sealnode.settings_types import Settings

_SLICE_MS = const(500)


def chip_name() -> str:
    """As in "esp32c3". The port describes itself as "BOARD with CHIP"."""
    described: str = sys.implementation._machine
    chip = described.split()[-1].replace("-", "").lower()
    return chip[:7] if chip[6:7].isdigit() else chip[:5]  # less a package, as in ESP32-C3FH4


class EspBoard(MicroPythonBoard):
    def __init__(self, settings: "Settings") -> None:
        super().__init__("hardware")
        self.sleep_ms = self._sleep_ms
        self._settings = settings
        self._first_hz: int = machine.freq()
        port = self._port = Port(settings, self)
        self.longest_sleep_ms = port.longest_sleep_ms
        try:
            self._begin()
        except BaseException:  # the caller has no board to release
            self.release()
            raise

    def _begin(self) -> None:
        # This turns the radio on. Until then the chip's random numbers are only pseudo-random.
        port = self._port
        self._wifi = Wifi(self._settings.get("wifi_ssid"), port.join, port.credentials_held)
        self.configure(self._settings)
        self.service()

    def configure(self, settings: "Settings") -> None:
        mhz = settings["cpu_mhz"]
        hz = mhz * 1_000_000 if mhz else self._first_hz
        if hz != machine.freq():
            try:
                machine.freq(hz)
            except ValueError:
                raise ValueError("the %s has no %s MHz clock: change cpu_mhz" % (chip_name(), mhz))
        self._power_saving: bool = settings["wifi_power_saving"]
        self._port.save_power(self._power_saving)

    def join(self, settings: "Settings") -> None:
        if self._port.choose_network(settings):
            self._wifi = Wifi(settings.get("wifi_ssid"), self._port.join, False)

    def service(self) -> None:
        self._port.feed()
        self._wifi.service(self.now_ms())

    def release(self) -> None:
        self._port.release()

    def dial(self, host: str, port: int) -> "socket.socket":
        self._wifi.require(self.free_system)
        return super().dial(host, port)

    def ready(self, sock: "socket.socket", writing: bool, ms: int) -> bool:
        def poll(ms: int) -> bool:
            return MicroPythonBoard.ready(self, sock, writing, ms)

        if self.timing_reply and not writing:
            return self._wait(ms, lambda ms: self._port.await_reply(ms, poll, sock))
        return self._wait(ms, poll)

    def _sleep_ms(self, ms: int) -> None:
        self._wait(ms, time.sleep_ms)

    def _wait(self, ms: int, ready: "Callable[[int], object]") -> bool:
        while ms > _SLICE_MS:
            if self._port.wait(_SLICE_MS, ready):
                return True
            ms -= _SLICE_MS
            self.service()
        return self._port.wait(ms, ready)

    def bus(self) -> "Bus | None":
        kind = self._settings["bus"] or "i2c"
        if kind == "simulated":
            return None
        from sealnode.boards.buses import open_bus

        return open_bus(kind, chip_name(), self._settings)

    def about(self) -> "dict[str, Any]":
        about = super().about()
        about["machine"] = chip_name()
        about["cpu_mhz"] = machine.freq() // 1_000_000
        about["wifi_power_saving"] = self._power_saving
        return about

    def signal_dbm(self) -> "int | None":
        return self._wifi.signal_dbm()

    def read_rtc_memory(self) -> bytes:
        return machine.RTC().memory()

    def write_rtc_memory(self, content: bytes) -> None:
        machine.RTC().memory(content)

    def deep_sleep(self, ms: int) -> None:
        """On the ESP8266, waking needs a wire from GPIO 16 to RST."""
        machine.deepsleep(max(1, min(ms, self.longest_sleep_ms)))

    def restart(self) -> None:
        machine.reset()

    def reset_cause(self) -> str:
        cause = machine.reset_cause()
        if cause == machine.DEEPSLEEP_RESET:
            return "deep sleep"
        if self._port.is_watchdog(cause):
            return "watchdog"
        return "power" if cause == machine.PWRON_RESET else "reset"
