"""A DS18B20 on GPIO 12, with 4.7 kilohms from there to 3.3 V."""

import time

import ds18x20
import onewire
from machine import Pin

if False:
    from sealnode.app import App

CONVERSION_S = 0.75  # at 12 bits


def setup(node: "App") -> None:
    bus = ds18x20.DS18X20(onewire.OneWire(Pin(12)))

    def celsius() -> float:
        rom = bus.scan()[0]  # each time, so that a probe may be plugged in later
        bus.convert_temp()
        time.sleep(CONVERSION_S)
        return float(bus.read_temp(rom))

    node.sensor("water", celsius, unit="°C", decimals=1, device_class="temperature")
