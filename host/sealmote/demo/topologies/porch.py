"""The demo's app. A board would use pins where this makes things up."""

if False:
    from sealnode.app import App

_DOOR_LOOKS = 500  # the node looks 50 times a second
_OPEN_LOOKS = 100


class Porch:
    def __init__(self) -> None:
        self.looks = 0
        self.millivolts = 4100
        self.fan_runs = False

    def door_is_open(self) -> bool:
        self.looks = (self.looks + 1) % _DOOR_LOOKS
        return self.looks >= _DOOR_LOOKS - _OPEN_LOOKS

    def battery_volts(self) -> float:
        self.millivolts = self.millivolts - 1 if self.millivolts > 3400 else 4100
        return (self.millivolts - (150 if self.fan_runs else 0)) / 1000

    def switch_fan(self, on: bool) -> None:
        self.fan_runs = on


def setup(node: "App") -> None:
    porch = Porch()
    node.binary_sensor("door", porch.door_is_open, device_class="door")
    node.switch("fan", porch.switch_fan, initial=False)
    node.sensor("battery", porch.battery_volts, unit="V", decimals=2, device_class="voltage")
