"""A relay module on GPIO 14, which closes when the pin is high."""

from machine import Pin

if False:
    from sealnode.app import App


def setup(node: "App") -> None:
    relay = Pin(14, Pin.OUT, value=0)
    node.switch("fan", relay.value, initial=False)
