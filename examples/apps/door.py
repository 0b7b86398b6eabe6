"""A reed contact from GPIO 13 to ground. It opens with the door."""

from machine import Pin

if False:
    from sealnode.app import App


def setup(node: "App") -> None:
    contact = Pin(13, Pin.IN, Pin.PULL_UP)
    node.binary_sensor("door", contact.value, device_class="door")
