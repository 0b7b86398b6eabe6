"""`sealmote flash --dry-run`. It does not talk to the board: naming its chip would restart it."""

from importlib.metadata import version
from typing import Any

from ...home.folder import Home
from ...home.provisioning import saved_wifi
from ...home.settings import NodeSettings
from ...support.errors import UserError
from . import images, install, network, ports
from .dialogue import Dialogue
from .esptool import FAMILIES
from .request import Request


def plan(home: Home, request: Request, dialogue: Dialogue) -> dict[str, Any]:
    name, node = request.name, request.check(home)
    install.check_extras(name, node, request.image_has)
    needs, refused = _by_chip(request, node)
    port, address = ports.find_port(request.port), network.address(home)
    if network.shut_out(home, name, address):
        dialogue.say(f"warning: {network.LOOPBACK}")
    for doubt in network.doubts(home, node, address, "ESP8266" in needs):
        dialogue.say(f"warning: {doubt}")
    dials = "{}:{}".format(*network.destination(home, node, address))
    steps = []
    if None in saved_wifi(home):
        steps.append("ask for the Wi-Fi network and its password")
    if not request.keep_firmware:
        steps.append("identify the chip, and ask to erase it unless its files can stay")
        steps.append(f"write {request.image or 'the firmware for that chip'}")
    steps.append("copy sealcrypto and sealnode, unless the firmware has them")
    steps.append("run the self-test")
    if node.app:
        steps.append(f"copy the app {node.app}")
    if not request.is_enrolled(home):
        steps.append(f"enrol {name}")
    steps.append(f"write {name}'s settings and a new key, to report to {dials}")
    steps.append("find the sensor, restart the board and wait for its first reading")
    found = {"node": name, "port": port, "address": address, "dials": dials}
    return found | {"steps": steps, "needs": needs, "refused": refused}


def _by_chip(request: Request, node: NodeSettings) -> tuple[dict[str, list[str]], dict[str, str]]:
    """What each chip that the board may be would need, and why each other would be refused."""
    needs, refused = {}, {}
    firmware = request.image, request.build, install.extras(node)
    for board, family in FAMILIES.items():
        # Firmware that stays may be of either kind, and ours has the more room.
        own_image = request.keep_firmware or request.writes_own_image(board)
        try:
            install.check_fit(board, request.name, node, own_image)
            lines = [] if request.keep_firmware else images.needs(board, *firmware)
        except UserError as error:
            refused[family.name] = str(error)
            continue
        tools = ["mpremote"] if request.keep_firmware else ["esptool", "mpremote"]
        if board != "ESP8266" and (request.keep_firmware or not own_image):
            tools.append("mpy-cross")
        installed = ", ".join(f"{tool} {version(tool)}" for tool in tools)
        needs[family.name] = [*lines, f"{installed} (installed)"]
    if not needs:
        raise UserError(f"no chip would do: {refused['ESP32']}")
    return needs, refused
