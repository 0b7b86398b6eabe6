"""The emulated ESP8266 whose clock follows a model of the chip's cycles."""

from emulator import modelled_clock

from sealnode.boards.micropython import MicroPythonBoard

if False:
    from typing import Any

    from sealnode.settings_types import Settings


class TimedBoard(MicroPythonBoard):
    def __init__(self, settings: "Settings") -> None:
        super().__init__("modelled")
        self.configure(settings)

    def configure(self, settings: "Settings") -> None:
        mhz = settings["cpu_mhz"] or 80
        if mhz not in (80, 160):
            raise ValueError("the esp8266 has no %s MHz clock: change cpu_mhz" % mhz)
        modelled_clock(mhz)

    def about(self) -> "dict[str, Any]":
        about = super().about()
        about["cpu_mhz"], has_lagged = modelled_clock(0)
        if has_lagged:
            about["lagged"] = True
        return about
