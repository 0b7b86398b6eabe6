"""A small home that carries one node's key to another computer, such as a Raspberry Pi."""

import dataclasses
import shutil
from pathlib import Path
from typing import Any

import tomlkit

from sealnode import counters

from ..home import apps
from ..home.folder import Home
from ..home.keys import Key, KeyFile
from ..home.manifests import Place, Target, exported_app
from ..home.provisioning import nodes_broker, other_brokers
from ..home.settings import BATTERY_SETTINGS, Bus, NetworkSettings
from ..support import checked_toml
from ..support.errors import UserError
from ..support.files import write_private
from . import cabling

# The key's holder in the small home. No key made there would be known to the observer.
CARRIED = "carried"


def export_node(home: Home, name: str, folder: Path, address: str | None) -> str:
    """Gives the node a new key, which takes the old one's place. Returns the address it dials."""
    settings = _settings(home, name, address)
    running = f"{name} is running on this machine; stop it first"
    with home.locked(f"node-{name}", running), home.editing():
        keys = home.key_file(name).keys
        if not keys:
            raise UserError(f"{name} has no key; give it one with `sealmote node add {name}`")
        if keys[-1].holder == CARRIED:
            raise UserError(f"{name} was exported to here; export it from the observer's home")
        if home.owns(folder):
            raise UserError(f"{folder} is one of the home's own folders; choose another")
        key = home.unused_key(name)
        try:
            folder.mkdir(mode=0o700, parents=True)
        except FileExistsError:
            raise UserError(f"{folder} exists already; name a new folder") from None
        try:
            _fill(small := Home.create(folder, tomlkit.dumps(settings)), home, name, key)
            node = small.node(name)
            given = cabling.describe(
                small, name, key, Target(Place.EXPORTED, node.updates, node.lab)
            )
            _save(home, name, key, "board")  # last, so that a failure leaves the old key valid
        except BaseException:
            shutil.rmtree(folder)
            raise
        cabling.note(home, name, *given)
    return str(settings["network"]["address"])


def _settings(home: Home, name: str, address: str | None) -> dict[str, Any]:
    settings, node, serving = home.settings(), home.node(name), home.serving()
    if node.bus is Bus.SPI:
        raise UserError(f'{name} has bus = "spi", which only an ESP board reads; use "i2c"')
    if serving.listen != "0.0.0.0" and not serving.listen.startswith(("127.", "localhost")):
        address = address or settings.network.address or serving.listen
    address = address or settings.network.address
    if not address:
        raise UserError("the node must know this machine's address; give --address")
    checked_toml.check(NetworkSettings, {"address": address}, "options")
    if not (serving.http_port and serving.mqtt_port):
        raise UserError("the node needs fixed ports; set them under [serve] in sealmote.toml")
    table = node.model_dump(
        mode="json", exclude_defaults=True, exclude={"pins", "deep_sleep", *BATTERY_SETTINGS}
    )
    if node.app:
        apps.files_of(home.folder, node.app)  # which may refuse it
        table["app"] = exported_app(home, node.app)
    small: dict[str, Any] = {
        "format": 1,
        "prefix": settings.prefix,
        "network": {"address": address}
        | settings.network.model_dump(include={"next_address"}, exclude_none=True),
        "serve": {"http_port": serving.http_port, "mqtt_port": serving.mqtt_port},
        "nodes": {name: {"bus": Bus.I2C.value} | table},
    }
    if broker := nodes_broker(home, address):
        small["broker"] = {"host": broker.host, "port": broker.port}
        if others := other_brokers(home, address):
            small["broker"]["others"] = [f"{host}:{port}" for host, port in others]
        if broker.username:
            small["broker"]["username"] = broker.username
    return small


def _fill(small: Home, home: Home, name: str, key: Key) -> None:
    if (broker := nodes_broker(home)) and broker.password:
        secrets = {"broker_password": broker.password}
        write_private(small.secrets_file, tomlkit.dumps(secrets))
    if (app := home.node(name).app) and (target := small.node(name).app):
        apps.copy(home.folder, app, small.folder / target)
    workplace = small.node_folder(name)
    workplace.mkdir(mode=0o700, parents=True)
    fresh = counters.encode(boot=0, reserved=0)
    write_private(workplace / counters.file_name(key.generation), fresh)
    _save(small, name, key, CARRIED)


def _save(home: Home, name: str, key: Key, holder: str) -> None:
    KeyFile(key.generation, (dataclasses.replace(key, holder=holder),)).save(home.key_path(name))
