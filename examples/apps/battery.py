"""A battery's voltage, through a divider of two equal resistors on an ESP32's GPIO 35."""

from machine import ADC, Pin

if False:
    from sealnode.app import App


def setup(node: "App") -> None:
    adc = ADC(Pin(35), atten=ADC.ATTN_11DB)
    node.sensor("battery", lambda: adc.read_uv() * 2 / 1e6, "V", 2, device_class="voltage")
