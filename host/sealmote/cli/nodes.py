"""`sealmote init` and `sealmote node`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer

from ..home import ordering
from ..home.folder import Home
from ..home.overview import described, overview
from ..home.runtimes import Runtime
from ..home.settings import Agreement, Cipher, Curve, Profile, Transport
from ..nodes import exporting, launch
from ..store.key_states import WARNINGS
from ..support.errors import UserError
from ..support.logs import start_logging
from . import tables, updates
from .options import HERE, HomeOption, JsonOption, argument, choice, option, seconds, switch
from .output import console, home_flag, print_json, print_result

app = typer.Typer(
    help="Enrol, list, set, update, rename, revoke, remove, export and run nodes.",
    rich_markup_mode=None,
)
app.command()(updates.update)
app.command()(updates.rename)
Name = Annotated[str, argument("NAME", "The node's name.")]


def init(home: HomeOption = HERE, as_json: JsonOption = False) -> None:
    """Make a home: a folder for settings, keys and readings."""
    Home.create(home)
    said = f"Made a home in {home.resolve()}. Next: sealmote node add NAME{home_flag(home)}"
    print_result(as_json, {"home": str(home.resolve())}, said)


@app.command()
def add(
    name: Name,
    lab: Annotated[bool, switch("--lab", "Allow experiments, and unsealed readings.")] = False,
    profile: Annotated[Profile | None, choice("Default: sealed.")] = None,
    transport: Annotated[Transport | None, choice("Default: mqtt.")] = None,
    agreement: Annotated[Agreement | None, choice("Default: static.")] = None,
    curve: Annotated[Curve | None, choice("Default: x25519.")] = None,
    cipher: Annotated[Cipher | None, choice("Default: chacha20.")] = None,
    interval: Annotated[
        float | None, seconds("--interval", "Between readings. Default: 10.", most=86_400)
    ] = None,
    deep_sleep: Annotated[
        bool, switch("--deep-sleep", "Sleep between readings, for a battery.")
    ] = False,
    label: Annotated[str | None, option("TEXT", "A name to show, in any letters.")] = None,
    app_path: Annotated[
        str | None, option("FILE", "Your own sensors and switches; relative to the home.", "--app")
    ] = None,
    no_bme280: Annotated[bool, switch("--no-bme280", "For a node that has none.")] = False,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Enrol a node, or give a revoked one a new key."""
    options = {
        "profile": profile,
        "transport": transport,
        "agreement": agreement,
        "curve": curve,
        "cipher": cipher,
        "lab": lab or None,
        "interval_s": interval,
        "deep_sleep": deep_sleep or None,
        "label": label,
        "app": app_path,
        "bme280": False if no_bme280 else None,
    }
    choices = {key: value for key, value in options.items() if value is not None}
    node = Home.open(home).add_node(name, choices).model_dump(mode="json")
    said = f"Enrolled {name} ({tables.suite(node)}). Next: sealmote node run {name}"
    print_result(as_json, {"node": name} | node, said + home_flag(home))


@app.command("list")
def list_nodes(home: HomeOption = HERE, as_json: JsonOption = False) -> None:
    """Show each node's last reading, its counts and its settings."""
    found = overview(Home.open(home))
    if as_json:
        print_json(found)
        return
    if found["nodes"]:
        console.print(tables.readings(found["nodes"], with_suite=console.width >= 100))
    else:
        print(f"No nodes yet. Next: sealmote node add NAME{home_flag(home)}")
    if current := [n["node"] for n in found["nodes"] if n["update"]["state"] == "current"]:
        print(f"Current: {', '.join(current)}")
    for line in (*tables.declared(found["nodes"]), *tables.memory(found["nodes"])):
        print(line)
    for node in found["nodes"]:
        if (node["started"] or "").startswith(("crash", "watchdog")):
            print(f"{node['node']} last restarted after: {node['started']}")
        for fault in node["app_faults"]:
            print(f"{node['node']}: {fault}")
        for key, wanted in node["wanted"].items():
            print(
                f"{node['node']} runs with {key} {node[key]}, and sealmote.toml says {wanted};"
                f" run `sealmote node update {node['node']}`"
            )
        if node["update"]["state"] not in (None, "current"):
            print(f"{node['node']}: {node['update']['words']}")
        if node["counters"]:
            print(f"{node['node']}: {WARNINGS[node['counters']]}")
    for node in [*found["nodes"], {"node": "strangers", "rejected": found["rejected"]}]:
        if causes := ", ".join(f"{count} {cause}" for cause, count in node["rejected"].items()):
            print(f"Rejected from {node['node']}: {causes}")


@app.command()
def revoke(name: Name, home: HomeOption = HERE, as_json: JsonOption = False) -> None:
    """Destroy a node's key. A running observer refuses it at once, and its readings stay."""
    Home.open(home).revoke_node(name)
    said = f"Revoked {name}. To give it a new key: sealmote node add {name}{home_flag(home)}"
    print_result(as_json, {"node": name, "state": "revoked"}, said)


@app.command()
def remove(name: Name, home: HomeOption = HERE, as_json: JsonOption = False) -> None:
    """Revoke a node, and delete its settings. Its readings stay."""
    Home.open(home).remove_node(name)
    said = f"Removed {name}. Its readings stay: sealmote export --node {name}{home_flag(home)}"
    print_result(as_json, {"node": name, "state": "removed"}, said)


# A negative number is a value, and not an option.
@app.command("set", context_settings={"ignore_unknown_options": True})
def set_value(
    node: Annotated[str, argument("NODE", "The node's name.")],
    name: Annotated[str, argument("NAME", "A switch, number or button of its app.")],
    value: Annotated[str, argument("VALUE", "on or off, a number, or press.")],
    wait: Annotated[bool, switch("--wait", "Succeed only when the node has done it.")] = False,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Give a node an order."""
    order = ordering.give(opened := Home.open(home), node, name, value)
    shown = described(ordering.outcome(opened, order) if wait else order)
    if wait and shown["state"] != "done":
        raise UserError(f"{node}: {shown['words']}; `sealmote node list` shows how the node is")
    expiry = "" if wait else f", and expires in {shown['expires_in_s']} s"
    print_result(as_json, shown, f"{node}: {shown['words']}{expiry}.")


@app.command()
def export(
    name: Name,
    folder: Annotated[Path, argument("FOLDER", "A new folder to fill.")],
    address: Annotated[
        str | None, option("HOST", "This machine's, as the node must dial it.")
    ] = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Give a node a new key, in a folder to move to another computer, such as a Raspberry Pi."""
    address = exporting.export_node(Home.open(home), name, folder, address)
    print_result(
        as_json,
        {"node": name, "folder": str(folder.resolve()), "address": address},
        f"{folder} holds the only key that {name} now has, and will dial {address}.",
        f"Next: move it to the other computer, and in it run: sealmote node run {name}",
    )


@app.command()
def run(
    name: Name,
    runtime: Annotated[
        Runtime, choice("esp8266 and esp32 are the emulated boards.")
    ] = Runtime.CPYTHON,
    interval: Annotated[
        float | None,
        seconds("--interval", "Between readings; 0 is as fast as they are stored.", most=86_400),
    ] = None,
    count: Annotated[int | None, option("N", "Stop after this many readings.", min=1)] = None,
    duration: Annotated[float | None, seconds("--seconds", "Stop after this long.")] = None,
    replay: Annotated[Path | None, option("FILE", "Feed the sensor's model from a CSV.")] = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Run a node on this machine."""
    start_logging()
    limits = launch.Limits(interval, count, duration, replay)
    summary = asyncio.run(launch.run(Home.open(home), name, runtime, limits))
    if as_json:
        print_json({"node": name} | summary)
    launch.insist_on_delivery(name, summary)
    if summary and not as_json:
        print(f"{name} took {summary['taken']} readings, and all are stored.")
