"""The steps of `sealmote flash`, in order."""

from typing import Any

from sealnode import counters

from ...home.folder import Home
from ...home.manifests import Place, Target
from ...home.provisioning import app_files
from ...support.errors import UserError
from . import board, first_reading, handover, network, ports
from .dialogue import Dialogue
from .install import copy_packages, install
from .own_program import OwnProgram
from .remote import Remote
from .request import Request


def flash(home: Home, request: Request, dialogue: Dialogue) -> dict[str, Any]:
    name, node = request.name, request.check(home)
    remote, address = Remote(ports.find_port(request.port)), network.address(home)
    wifi = network.wifi(home, dialogue)
    if network.shut_out(home, name, address):
        network.offer_to_listen(home, dialogue)
    if shut_out := network.shut_out(home, name, address):
        dialogue.say(f"warning: {network.LOOPBACK}")
    busy = f"{name} is running or being flashed on this machine; stop that first"
    with home.locked(f"node-{name}", busy), network.served(home) as hosted:
        dials = "{}:{}".format(*network.destination(home, node, address))
        try:
            program = OwnProgram(home, name, dialogue)
            survey = install(request, node, remote, dialogue, program)
            copy_packages(remote, app_files(home, node), dialogue)
            for doubt in network.doubts(home, node, address, survey.board == "ESP8266"):
                dialogue.say(f"warning: {doubt}")
            if not request.is_enrolled(home):
                home.add_node(name, {})
            dialogue.say(f"Writing {name}'s settings and key, to report to {dials}")
            has_our_module = not (survey.built_in("sealcrypto") or request.module)
            target = Target(
                Place.BOARD,
                node.updates,
                node.lab,
                is_emulated=survey.built_in("emulator"),
                has_node_as_files=not survey.built_in("sealnode"),
                native_architecture=survey.architecture if has_our_module else 0,
            )
            key = handover.give_key(
                home, name, remote, survey.generation, address, wifi, program.files(), target
            )
            found = board.finish(remote, counters.file_name(key.generation))
        except (UserError, OSError, KeyboardInterrupt):
            remote.resume()
            raise
        # A whole reset, so that the node has none of the native code that the self-test loaded.
        with remote.restarted() as console:
            if found["sensor"] == "missing":
                raise UserError(
                    f"{name} is set up, but has no sensor ({found.get('fault')}); check the wiring"
                    " and the node's pins, and it will report by itself. For a node that has none,"
                    " set bme280 = false"
                )
            if shut_out:
                raise UserError(f"{name} is set up, but {network.LOOPBACK}")
            dialogue.say(f"Sensor: {found['sensor']}. Waiting for the first reading")
            reading = first_reading.wait(home, name, key.generation, dials, console, dialogue)
    return {
        "node": name,
        "port": remote.port,
        "address": address,
        "dials": dials,
        "generation": key.generation,
        "sensor": found["sensor"],
        "reading": reading,
        "serving": not hosted,
    }
