"""Refuses a node's settings that its chip cannot follow."""

from sealnode.boards import pins

from ...home.settings import BUS_ROLES, Bus, NodeSettings
from ...support.errors import UserError
from .esptool import FAMILIES

# The pins that can drive a line, from MicroPython's ports/esp8266/machine_pin.c and
# ports/esp32/machine_pin.h. A module may use some of them for its flash.
_OUTPUTS = {
    "ESP8266": {*range(6), 9, 10, *range(12, 17)},
    "ESP32": {*range(24), 25, 26, 27, 32, 33},
    "ESP32_S3": {*range(22), 26, *range(33, 49)},
    "ESP32_C3": {*range(14), *range(18, 22)},
}
_ESP32_INPUTS = range(34, 40)


def check(board: str, name: str, node: NodeSettings) -> None:
    """`board` is a key of FAMILIES."""
    chip = FAMILIES[board].name
    if node.cpu_mhz == 240 and board in ("ESP8266", "ESP32_C3"):
        raise UserError(f"an {chip} cannot run at 240 MHz; set {name}'s cpu_mhz to 80 or 160")
    if node.bus is Bus.SIMULATED:
        return
    numbers = pins.defaults(board.lower().replace("_", "")) | node.pins.numbers()
    roles: dict[int, str] = {}
    for role in BUS_ROLES[node.bus or Bus.I2C]:
        pin, number = getattr(node.pins, role), numbers[role]
        if isinstance(pin, str) and board != "ESP8266":
            raise UserError(
                f"{name}'s {role} is {pin}, a label of ESP8266 boards;"
                f" give the {chip}'s GPIO number"
            )
        listens = board == "ESP32" and role == "miso" and number in _ESP32_INPUTS
        if number not in _OUTPUTS[board] and not listens:
            raise UserError(f"an {chip} cannot use GPIO {number} as {role}; correct {name}'s pins")
        if roles.setdefault(number, role) != role:
            raise UserError(
                f"on an {chip}, {name}'s {roles[number]} and {role} would both be GPIO {number};"
                " set both in its pins"
            )
