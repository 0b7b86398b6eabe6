"""The steps of `sealmote flash`, in order."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sealnode import VERSION, counters

from ..errors import UserError
from ..home import Home
from ..settings import Transport
from ..store import database
from . import board, esptool, handover, images, library, network, ports
from .dialogue import Dialogue
from .remote import Remote, Unanswered

_GLANCE_S = 8  # for a board that may have no MicroPython on it
_FORMATTING_S = 20  # a first boot makes the filesystem, and must not be interrupted
_FIRST_READING_S = 120
_LOOPBACK = (
    'the home listens on loopback only, so the board cannot reach it; set listen = "0.0.0.0"'
    " under [serve] in sealmote.toml, and start `sealmote serve` again"
)


@dataclass(frozen=True)
class Request:
    name: str
    port: str | None
    image: Path | None
    keep_firmware: bool
    module: Path | None


def plan(home: Home, request: Request, dialogue: Dialogue) -> dict[str, Any]:
    """Does not talk to the board, since even naming its chip would restart it."""
    name = request.name
    port, address = _prepare(home, request)
    if network.shut_out(home, name, address):
        dialogue.say(f"warning: {_LOOPBACK}")
    steps = []
    if not home.settings().network.wifi_ssid or home.secrets().wifi_password is None:
        steps.append("ask for the Wi-Fi network and its password")
    if request.keep_firmware:
        steps.append("copy sealcrypto and sealnode, unless the firmware has them")
    else:
        steps.append("identify the chip, and ask to erase it unless it has Sealmote's firmware")
        steps.append(f"write {request.image or 'the firmware built for that chip'}")
    steps.append("run the self-test")
    if not _enrolled(home, name):
        steps.append(f"enrol {name}")
    steps.append(f"write {name}'s settings and a new key, to report to {address}")
    steps.append("find the sensor, restart the board and wait for its first reading")
    return {"node": name, "port": port, "address": address, "steps": steps}


def flash(home: Home, request: Request, dialogue: Dialogue) -> dict[str, Any]:
    name = request.name
    port, address = _prepare(home, request)
    wifi = network.wifi(home, dialogue)
    if network.shut_out(home, name, address):
        network.offer_to_listen(home, dialogue)
    if shut_out := network.shut_out(home, name, address):
        dialogue.say(f"warning: {_LOOPBACK}")
    remote = Remote(port)
    busy = f"{name} is running or being flashed on this machine; stop that first"
    with home.locked(f"node-{name}", busy), network.served(home) as hosted:
        serve = home.settings().serve
        if not (serve.http_port and serve.mqtt_port):
            dialogue.say(
                "warning: a port of 0 under [serve] changes each time, and a board's cannot"
            )
        try:
            survey = _install(home, request, remote, dialogue)
            dialogue.say("Running the self-test")
            board.selftest(remote)
            if not _enrolled(home, name):
                home.add_node(name, {})
            dialogue.say(f"Writing {name}'s settings and key")
            key = handover.give_key(home, name, remote, survey.generation, address, wifi)
            found = board.finish(remote, counters.file_name(key.generation))
        except (UserError, OSError, KeyboardInterrupt):
            remote.resume()
            raise
        remote.restart()
        if found["sensor"] == "missing":
            raise UserError(
                f"{name} is set up, but has no sensor ({found.get('fault')}); check the wiring"
                " and the node's pins, and it will report by itself"
            )
        if shut_out:
            raise UserError(f"{name} is set up, but {_LOOPBACK}")
        dialogue.say(f"Sensor: {found['sensor']}. Waiting for the first reading")
        reading = _first_reading(home, name, key.generation, address)
    return {
        "node": name,
        "port": port,
        "address": address,
        "generation": key.generation,
        "sensor": found["sensor"],
        "reading": reading,
        "serving": not hosted,
    }


def _prepare(home: Home, request: Request) -> tuple[str, str]:
    home.key_file(request.name)  # refuses a bad name or a damaged file before the board is touched
    if request.image and request.keep_firmware:
        raise UserError("--image replaces the firmware; give it or --keep-firmware, not both")
    if request.module and not request.keep_firmware:
        raise UserError("--module is for stock firmware; add --keep-firmware")
    for file in (request.image, request.module):
        if file and not file.is_file():
            raise UserError(f"{file} is not a file; check the path")
    return ports.find_port(request.port), network.address(home)


def _enrolled(home: Home, name: str) -> bool:
    return name in home.settings().nodes and bool(home.key_file(name).keys)


def _install(home: Home, request: Request, remote: Remote, dialogue: Dialogue) -> board.Survey:
    """Leaves the board with all the code that a node needs."""
    if request.keep_firmware:
        dialogue.say(f"Looking at the board on {remote.port}")
        survey = board.survey(remote)
        _confirm_replacing(survey, request.name, dialogue)
    else:
        _write_firmware(request, remote, dialogue)
        survey = board.survey(remote)
        if not (survey.built_in("sealcrypto") and survey.built_in("sealnode")):
            raise UserError("that image is not Sealmote's; flash again with --keep-firmware")
    if survey.built_in("sealnode") and survey.version != VERSION:
        raise UserError(
            f"the firmware is Sealmote {survey.version}, and this is {VERSION};"
            " flash again without --keep-firmware or --image"
        )
    node = home.settings().nodes.get(request.name)
    if not survey.modules["umqtt.simple"] and (not node or node.transport is Transport.MQTT):
        raise UserError("the firmware has no MQTT client; run `mpremote mip install umqtt.simple`")
    if files := library.missing_files(survey, request.module):
        dialogue.say(f"Copying {len(files)} files")
        board.stage(remote, files)
        board.switch(remote, files)
    return survey


def _write_firmware(request: Request, remote: Remote, dialogue: Dialogue) -> None:
    chip = esptool.identify(remote.port)
    dialogue.say(f"Found an {chip.board} with {chip.flash_bytes >> 20} MB on {remote.port}")
    image = images.obtain(chip, request.image, False, dialogue)
    survey = None
    with suppress(Unanswered):
        remote.interrupt(_GLANCE_S, undisturbed_s=2)
        survey = board.survey(remote)
    if survey and survey.built_in("sealnode"):
        # Its filesystem stays, so the old key works until the new one is there.
        _confirm_replacing(survey, request.name, dialogue)
    else:
        held = f"{survey.node}'s key" if survey and survey.node else "any key"
        dialogue.confirm(f"erasing the board destroys its firmware, its files and {held} on it")
        dialogue.say("Erasing")
        esptool.erase(remote.port, chip)
    with dialogue.progress("Writing the firmware") as progress:
        esptool.write(remote.port, chip, image, progress)
    remote.interrupt(undisturbed_s=2 if survey and survey.built_in("sealnode") else _FORMATTING_S)


def _confirm_replacing(survey: board.Survey, name: str, dialogue: Dialogue) -> None:
    if survey.node not in (None, name):
        dialogue.confirm(f"this board is the node {survey.node}, and will lose that key")
    if survey.foreign_main:
        dialogue.confirm("the board has a main.py of its own, which will be replaced")


def _first_reading(home: Home, name: str, generation: int, address: str) -> dict[str, Any]:
    query = (
        "SELECT temperature / 100.0, humidity / 1000.0, pressure / 1000.0"
        " FROM readings JOIN boots ON boots.id = boot_id"
        " WHERE node = ? AND generation = ? ORDER BY boot, seq LIMIT 1"
    )
    deadline = time.monotonic() + _FIRST_READING_S
    while time.monotonic() < deadline:
        with database.reading(home.store_file) as db:
            if row := db.execute(query, (name, generation)).fetchone():
                return dict(
                    zip(("temperature_c", "humidity_pct", "pressure_hpa"), row, strict=True)
                )
        time.sleep(0.2)
    raise UserError(
        f"{name} is set up, but sent nothing in {_FIRST_READING_S} s; check the Wi-Fi password, and"
        f" that a firewall lets it reach {address}. `mpremote repl` shows what it prints"
    )
