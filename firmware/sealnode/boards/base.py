"""What a board without a chip's peripherals does in their place."""

import time

if False:
    from sealnode.boards import Bus
    from sealnode.settings_types import Settings

# With less of the system's memory than this, an ESP32's Wi-Fi may fail. It has with 8,000.
STARVED_BYTES = 12 * 1024


class BaseBoard:
    timing_reply = False
    model: "Bus | None" = None
    longest_sleep_ms = 86_400_000
    _rtc_memory = b""

    def configure(self, settings: "Settings") -> None:
        if settings["cpu_mhz"]:
            raise ValueError("this node cannot set its CPU clock")

    def join(self, settings: "Settings") -> None:
        pass

    def read_rtc_memory(self) -> bytes:
        return self._rtc_memory

    def write_rtc_memory(self, content: bytes) -> None:
        self._rtc_memory = content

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
