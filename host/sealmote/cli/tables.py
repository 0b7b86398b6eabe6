"""Tables for a terminal of 80 columns."""

import time
from collections.abc import Container, Iterable, Mapping
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from sealnode.boards.base import STARVED_BYTES

from .output import console

MISSING = "-"
_RUNTIMES = {
    "emulated": "on an emulated board",
    "modelled": "with modelled times on an emulated board",
    "host": "on a computer",
}
_SENSORS = {"simulated": "a simulated sensor", "replay": "replayed readings"}
Row = Mapping[str, Any]


def table(
    *headings: str, rows: Iterable[Iterable[object]] = (), text_columns: int | Container[int] = 1
) -> Table:
    """Text is set left, and figures right. `text_columns` is how many lead, or else which."""
    left = range(text_columns) if isinstance(text_columns, int) else text_columns
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        made.add_column(heading, justify="left" if index in left else "right", overflow="fold")
    for row in rows:
        made.add_row(*(MISSING if cell is None else str(cell) for cell in row))
    return made


def show(
    *headings: str, rows: Iterable[Iterable[object]], text_columns: int | Container[int] = 1
) -> None:
    console.print(table(*headings, rows=rows, text_columns=text_columns))


def number(value: float | None, places: int = 0, scale: float = 1) -> str:
    return MISSING if value is None else f"{value * scale:,.{places}f}"


def suite(node: Row) -> str:
    """Leaves out the profile when it is the usual one, and what the profile does not use."""
    profile, keys = node["profile"], ["profile", "transport", "agreement", "curve", "cipher"]
    # Classic's agreement follows from its transport.
    unused = {"sealed": ["profile"], "classic": ["agreement"], "plain": keys[2:]}[profile]
    return " ".join(node[key] for key in keys if key not in unused)


def provenance(nodes: Iterable[Row]) -> list[Text]:
    """A line for each kind of node whose figures are not those of a board and its sensor."""
    groups: dict[str, list[str]] = {}
    for node in nodes:
        marks = [_RUNTIMES.get(str(node["runtime"])), _SENSORS.get(str(node["sensor"]))]
        if any(marks):
            groups.setdefault(", with ".join(filter(None, marks)), []).append(node["node"])
    return [Text(f"{', '.join(names)}: {marks}", "dim") for marks, names in groups.items()]


def readings(nodes: list[Row], *, with_suite: bool) -> Group:
    shown = table("node", "state", "°C", "%RH", "hPa", "stored", "lost", "rejected", text_columns=2)
    if with_suite:
        shown.add_column("settings")
    for node in nodes:
        shown.add_row(
            f"{node['node']} ({node['label']})" if node["label"] else node["node"],
            _state(node),
            number(node["temperature_c"], 2),
            number(node["humidity_pct"], 1),
            number(node["pressure_hpa"], 2).replace(",", ""),
            number(node["stored"]),
            number(node["lost"]),
            number(sum(node["rejected"].values())),
            *([suite(node)] if with_suite else []),
        )
    return Group(shown, *provenance(nodes))


def declared(nodes: Iterable[Row]) -> list[str]:
    """A line of values for each node that has an app, and one for each order that is open."""
    lines = []
    for node in nodes:
        states = [f"{v['name']} {v['shown']}" for v in node["declared"] if v["kind"] != "button"]
        orders = [v["order"] for v in node["declared"] if v["order"]]
        waiting = [order["words"] for order in orders if order["expires_in_s"] is not None]
        lines += [f"{node['node']}: {line}" for line in (", ".join(states), *waiting) if line]
    return lines


def memory(nodes: Iterable[Row]) -> list[str]:
    """A line for each chip, real or emulated, that has reported its free memory."""
    lines = []
    for node in nodes:
        heap, system = node["free_heap_bytes"], node["free_system_bytes"]
        if heap is None or node["runtime"] == "host":
            continue
        line = f"{node['node']} has {heap // 1024:,} KB free in Python's heap"
        if system is not None:
            line += f", and {system // 1024:,} KB in the system's"
            if system < STARVED_BYTES:
                line += ". That may starve Wi-Fi: lower its backlog, or flash it with --build"
        lines.append(line)
    return lines


def _state(node: Row) -> str:
    if node["state"] != "enrolled":
        return str(node["state"])
    if node["sensor"] == "missing" and not node["silent"]:
        return "no sensor"
    if node["sensor_fault"] and not node["silent"]:
        return "sensor fault"
    if node["last_contact_at"] is None:
        return "never seen"
    age_s = max(time.time() - node["last_contact_at"] / 1e6, 0)
    units = ("d", 86400), ("h", 3600), ("min", 60)
    unit, length_s = next((each for each in units if age_s >= 2 * each[1]), ("s", 1))
    age = f"{int(age_s // length_s)} {unit}"
    return f"silent {age}" if node["silent"] else f"{age} ago"


def demo_summary(summary: Row) -> Group:
    headings = "taken", "stored", "lost", "frame\nbytes", "handshake\nbytes"
    traffic = table("node", "settings", *headings, text_columns=2)
    headings_ms = "node key", "encrypt", "transport", "observer key", "decrypt", "round trip"
    delays = table("median ms", *headings_ms)
    for node in summary["nodes"]:
        counts = ("taken", "stored", "lost", "frame_bytes", "handshake_bytes")
        settings = suite(node) + (", asleep between readings" if node["deep_sleep"] else "")
        traffic.add_row(node["node"], settings, *(number(node[key]) for key in counts))
        ms = {key: number(value, 2, 0.001) for key, value in node.items() if key.endswith("_us")}
        if node["transport_bound_us"] is not None:
            ms["transport_us"] += f" ± {ms['transport_bound_us']}"
        delays.add_row(node["node"], *(ms[f"{each.replace(' ', '_')}_us"] for each in headings_ms))
    note = Text(f"Through {summary['broker']}. Delays are this computer's, not a chip's.", "dim")
    return Group("", traffic, "", delays, "", *provenance(summary["nodes"]), note)
