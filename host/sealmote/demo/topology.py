"""Turns a topology, which is a home's settings file, into a home that stays on this machine."""

import logging
from pathlib import Path

import tomlkit

from ..home import apps
from ..home.folder import Home
from ..home.runtimes import Runtime
from ..home.settings import Settings
from ..support import checked_toml
from ..support.errors import UserError
from ..support.files import read_text

_log = logging.getLogger(__name__)
_HEADING = "# Made by `sealmote demo`. Its readings are simulated.\n"


def load(topology: str) -> Settings:
    """`topology` is the name of a shipped one, or else a file's path."""
    shipped = {path.stem: path for path in Path(__file__).with_name("topologies").glob("*.toml")}
    if topology not in shipped and not Path(topology).is_file():
        names = ", ".join(sorted(shipped))
        raise UserError(f"no topology is called {topology!r}; use {names}, or a TOML file's path")
    path = shipped.get(topology) or Path(topology)
    settings = checked_toml.load(Settings, path)
    for name, node in settings.nodes.items():
        if node.app:  # which is relative to the topology's file
            apps.files_of(path.parent, node.app)
            found = str((path.parent / node.app).resolve())
            settings.nodes[name] = node.model_copy(update={"app": found})
    if not settings.nodes:
        raise UserError(f"{topology} has no node; add a table such as [nodes.attic]")
    for name in settings.demo.runtimes:
        if name not in settings.nodes:
            raise UserError(f"{topology}: demo.runtimes: no node is called {name!r}; correct it")
    if settings.demo.experiment and settings.demo.faults:
        raise UserError(f"{topology}: demo: give experiment or faults, not both")
    if settings.demo.experiment and not all(node.lab for node in settings.nodes.values()):
        raise UserError(f"{topology}: an experiment needs lab = true for each node; add it")
    return settings


def make_home(folder: Path, topology: Settings) -> Home:
    """An earlier demo's home is used again. Made-up readings never go into any other."""
    text = _HEADING + tomlkit.dumps(_confined(topology))
    home = Home(folder)
    if not home.settings_file.exists():
        Home.create(folder, text)
    elif read_text(home.settings_file) != text:
        raise UserError(f"{folder} is a home that this demo did not make; give --home a new folder")
    for name, node in topology.nodes.items():
        if node.app and (target := home.node(name).app):
            apps.copy(Path(), node.app, folder / target)
        if not home.key_file(name).keys:
            home.add_node(name, {})
    return home


def runtimes(topology: Settings, forced: Runtime | None) -> dict[str, Runtime]:
    """For each node. One that the topology leaves open is emulated, where that is built."""
    if forced:
        forced.program()
        return dict.fromkeys(topology.nodes, forced)
    liked = Runtime.ESP8266_TIMED, Runtime.ESP8266, Runtime.CPYTHON
    usual = next(runtime for runtime in liked if runtime.locate())
    chosen = {name: topology.demo.runtimes.get(name, usual) for name in topology.nodes}
    for runtime in Runtime:
        names = [name for name in chosen if chosen[name] is runtime]
        if names and not runtime.locate():
            _log.warning("%s is not built, so cpython runs %s", runtime, ", ".join(names))
            chosen |= dict.fromkeys(names, Runtime.CPYTHON)
    return chosen


def _confined(topology: Settings) -> dict[str, object]:
    """Only these sections carry over, so that a real home's brokers and sensors are left alone."""
    sections = topology.model_dump(
        mode="json", include={"prefix", "demo", "nodes"}, exclude_defaults=True
    )
    free_ports = {"serve": {"http_port": 0, "mqtt_port": 0}, "dashboard": {"port": 0}}
    for name, node in sections["nodes"].items():
        node.pop("bus", None)
        if "app" in node:
            node["app"] = f"apps/{name}{Path(node['app']).suffix}"
            free_ports["dashboard"]["allow_orders"] = True
    return {"format": topology.format} | free_ports | sections
