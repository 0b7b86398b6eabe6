"""`sealmote experiment`."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer
from rich.console import Group
from rich.live import Live
from rich.text import Text

from ..home.folder import Home
from ..lab.experiment import runner
from ..lab.experiment.plan import Plan, load
from ..lab.experiment.runner import Show, State
from ..support.logs import start_logging
from . import tables
from .options import HERE, HomeOption, JsonOption, Listen, Port, argument, serve_settings
from .output import console, home_flag, print_json

app = typer.Typer(help="Run a plan on the lab nodes.", rich_markup_mode=None)
PlanArgument = Annotated[
    str, argument("PLAN", "A TOML file, paper, compare, models, battery or agreements.")
]


@app.command()
def run(
    plan: PlanArgument,
    listen: Listen = None,
    http_port: Port = None,
    mqtt_port: Port = None,
    dashboard_port: Port = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Host the home and take its lab nodes through a plan. Run it again to resume."""
    opened, loaded = Home.open(home), load(plan)
    ports = serve_settings(opened, listen, http_port, mqtt_port)
    start_logging()
    with showing(loaded, as_json) as show:
        state = asyncio.run(runner.run(opened, loaded, ports, dashboard_port, show))
    if as_json:
        print_json(state)
    runner.check_finished(state)
    if not as_json:
        print(f"Next: sealmote report{home_flag(home)}")


@app.command()
def status(plan: PlanArgument, home: HomeOption = HERE, as_json: JsonOption = False) -> None:
    """Show how far a plan has come, or what it would take."""
    loaded = load(plan)
    state = runner.status(Home.open(home), loaded)
    if as_json:
        print_json(state)
    else:
        console.print(_table(loaded, state))


@contextmanager
def showing(plan: Plan, as_json: bool) -> Iterator[Show]:
    """A live table on a terminal. A log file gets a line whenever a trial ends."""
    if as_json:
        yield lambda _: None
        return
    last_done = -1

    def show(state: State) -> None:
        nonlocal last_done
        live.start()  # only now, so that a refused plan prints nothing but its error
        live.update(_table(plan, state), refresh=True)
        done = sum(node["done"] for node in state["nodes"])
        if not console.is_terminal and done != last_done:
            last_done = done
            total = sum(node["trials"] for node in state["nodes"])
            line = f"{done} of {total} trials, {_span(state['seconds_left'])} left"
            print(line, *_power(state), sep="; ", flush=True)

    live = Live(console=console, auto_refresh=False)
    try:
        yield show
    finally:
        live.stop()


def _table(plan: Plan, state: State) -> Group:
    stage = "finished" if state["finished"] else f"{_span(state['seconds_left'])} left"
    if state["finished"] and not any(node["done"] for node in state["nodes"]):
        stage = "all refused"
    title = f"{plan.name}: {len(plan.cells())} cells in {plan.blocks} blocks, {stage}"
    if not state["nodes"]:
        return Group(f"{title}; not started")
    shown = tables.table(
        "node", "now", "block", "trials", "readings", "lost", "redone", text_columns=2
    )
    notes = []
    for node in state["nodes"]:
        now = tables.suite(node["cell"]) if node["cell"] else "awaited" if node["block"] else "done"
        shown.add_row(
            node["node"],
            "silent" if node.get("silent") else now,
            tables.number(node["block"]),
            f"{node['done']}/{node['trials']}",
            *(tables.number(node[key]) for key in ("taken", "lost", "interrupted")),
        )
        if causes := "; ".join(node["refused"]):
            left_out = f"{node['refused_cells']} of {len(plan.cells())} cells"
            notes.append(f"{node['node']} left out {left_out}: {causes}")
    return Group(title, "", shown, *notes, *map(Text, _power(state)), "")


def _power(state: State) -> Iterator[str]:
    for node in state["nodes"]:
        if not (power := node.get("power")):
            continue
        if power["fault"]:
            yield f"{node['node']}'s meter: {power['fault']}"
        elif power["watts"] is not None:
            gaps = f", gaps: {power['gaps']}" if power["gaps"] else ""
            yield f"{node['node']} draws {power['watts']:.3f} W ({power['meter']}{gaps})"


def _span(seconds: int) -> str:
    hours, rest = divmod(seconds, 3600)
    return f"{hours} h {rest // 60} min" if hours else f"{rest // 60} min {rest % 60} s"
