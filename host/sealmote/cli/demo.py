"""`sealmote demo`."""

import asyncio
import logging
import secrets
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Annotated

from rich.console import Group
from rich.live import Live

from ..demo import paper_table
from ..demo.lab import lab_plan, run_lab
from ..demo.rooms import Audience, run
from ..demo.summary import insist_on_exactly_once
from ..demo.topology import load, make_home, runtimes
from ..home.folder import Home
from ..home.overview import overview
from ..home.runtimes import Runtime
from ..lab.experiment.runner import check_finished
from ..lab.report.results import MARKS
from ..support.errors import UserError
from ..support.logs import start_logging
from . import experiment, tables
from .options import JsonOption, argument, choice, option, seconds, switch
from .output import console, home_flag, print_json

_SEEDS = 1_000_000


def demo(
    topology: Annotated[
        str, argument("[TOPOLOGY]", "home, paper, faults, lab, or a TOML file.")
    ] = "home",
    duration: Annotated[
        float | None, seconds("--seconds", "Of readings. Default: the topology's.", 1, 86_400)
    ] = None,
    keep_running: Annotated[
        bool, switch("--keep-running", "Until Ctrl-C, to look at the dashboard.")
    ] = False,
    runtime: Annotated[Runtime | None, choice("For every node. Default: the topology's.")] = None,
    seed: Annotated[int | None, option("N", "Of the faults. Default: a new one.", min=0)] = None,
    home: Annotated[Path | None, option("DIR", "Keep the demo's home in this folder.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a whole home on loopback, with simulated sensors."""
    settings = load(topology)
    if keep_running and duration:
        raise UserError("give --seconds or --keep-running, not both")
    if keep_running and settings.demo.experiment:
        raise UserError("an experiment ends by itself; drop --keep-running, and raise --seconds")
    if seed is not None and not settings.demo.faults:
        raise UserError(f"{topology} has no faults to seed; drop --seed, or run `demo faults`")
    duration = duration or settings.demo.seconds
    start_logging(logging.WARNING)
    with ExitStack() as stack:
        if runtime:
            runtime.program()
        folder = home or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sealmote-")))
        opened = make_home(folder, settings)
        chosen = runtimes(settings, runtime)
        if settings.demo.experiment:
            _lab(opened, chosen, duration, as_json)
        else:
            seed = secrets.randbelow(_SEEDS) if seed is None else seed
            _rooms(opened, chosen, None if keep_running else duration, seed, as_json)
    if not as_json:
        print(
            f"Next: sealmote report{home_flag(home)}" if home else "--home DIR keeps the readings."
        )


def _tell(as_json: bool, line: str) -> None:
    if as_json:
        print(line, file=sys.stderr, flush=True)
    else:
        console.print(line)


def _rooms(
    home: Home, runtimes: dict[str, Runtime], duration: float | None, seed: int, as_json: bool
) -> None:
    tell = partial(_tell, as_json)
    with ExitStack() as stack:
        live = None if as_json else stack.enter_context(Live(console=console, auto_refresh=False))

        def show(elapsed_s: float) -> None:
            if not live:
                return
            if duration:
                title = f"{min(elapsed_s, duration):.0f} of {duration:.0f} s"
                title += "; --keep-running leaves time for the dashboard"
            else:
                title = f"{elapsed_s:.0f} s; Ctrl-C ends it"
            nodes = tables.readings(overview(home)["nodes"], with_suite=False)
            live.update(Group(f"\nReadings: {title}\n", nodes, ""), refresh=True)

        if home.settings().demo.faults:
            tell(f"Faults: --seed {seed}")
        summary = asyncio.run(run(home, runtimes, duration, seed, Audience(tell, show)))
    if as_json:
        print_json(summary)
    else:
        console.print(tables.demo_summary(summary))
    insist_on_exactly_once(summary)
    if not as_json:
        print(f"The nodes took {summary['taken']} readings, and each is stored exactly once.")


def _lab(home: Home, runtimes: dict[str, Runtime], duration: float, as_json: bool) -> None:
    plan = lab_plan(home, duration)
    with experiment.showing(plan, as_json) as show:
        state = asyncio.run(run_lab(home, plan, runtimes, show, partial(_tell, as_json)))
    beside_paper = paper_table.rows(home, plan.name)
    if as_json:
        print_json(state | {"beside_paper": beside_paper})
    check_finished(state)
    if not as_json:
        for node in runtimes:
            _show_beside_paper([row for row in beside_paper if row["node"] == node])


def _show_beside_paper(rows: Sequence[tables.Row]) -> None:
    def cells(row: tables.Row) -> list[str]:
        setting = " ".join(filter(None, (row[key] for key in ("transport", "curve", "cipher"))))
        keys = (tables.number(row[f"{whose}node_key_us"], 1, 1e-3) for whose in ("", "published_"))
        return [setting, *keys, *(tables.number(row[f"{w}encrypt_us"]) for w in ("", "published_"))]

    tables.show("cell", "key, ms", "paper's", "encrypt, us", "paper's", rows=map(cells, rows))
    first = rows[0]
    marks = ", ".join(word for mark, word in MARKS.items() if any(mark in r["marks"] for r in rows))
    clock = f", {first['cpu_mhz']} MHz" if first["cpu_mhz"] else ""
    console.print(f"Ours: {first['node']}{clock}; {marks}.")
    console.print("The paper's: a real ESP8266, with other code, in Silva et al. (2023).\n")
