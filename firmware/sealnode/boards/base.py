"""What a board without a chip's peripherals does in their place."""

import time

if False:
    from typing import Any

    from . import Bus

# With less of the system's memory than this, an ESP32's Wi-Fi may fail. It has with 8,000.
STARVED_BYTES = 12 * 1024


class BaseBoard:
    expecting = False
    model: "Bus | None" = None
    longest_sleep_ms = 86_400_000
    _kept = b""

    def configure(self, settings: "dict[str, Any]") -> None:
        if settings["cpu_mhz"]:
            raise ValueError("this node cannot set its CPU clock")

    def recall(self) -> bytes:
        return self._kept

    def remember(self, content: bytes) -> None:
        self._kept = content

    def deep_sleep(self, ms: int) -> None:
        time.sleep(ms / 1000)

    def restart(self) -> None:
        pass

    def reset_cause(self) -> str:
        return "start"

    def release(self) -> None:
        pass

    def service(self) -> None:
        pass

    def free_system(self) -> "int | None":
        return None

    def signal_dbm(self) -> "int | None":
        return None
