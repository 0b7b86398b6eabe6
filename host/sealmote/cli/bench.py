"""`sealmote bench`."""

import json
import math
from typing import Annotated, Any

import typer
from rich.console import Console

from ..lab.bench.targets import TARGETS
from ..support.errors import UserError
from . import bench_board, bench_ciphers, bench_observer, tables
from .common import UnusedHomeOption

app = typer.Typer(help="Measure the cryptography and the observer.", rich_markup_mode=None)
app.command()(bench_ciphers.ciphers)
app.command()(bench_observer.observer)


@app.command()
def primitives(
    target: Annotated[
        str, typer.Option(metavar="|".join(TARGETS), help="An emulated core, or this computer.")
    ] = "lx106",
    job: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this job. May be repeated.")
    ] = None,
    peers: Annotated[bool, typer.Option(help="Compare with other libraries.")] = True,
    port: bench_board.PortOption = None,
    meter: bench_board.MeterOption = None,
    meter_port: bench_board.MeterPortOption = None,
    _home: UnusedHomeOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a list of rows.")] = False,
) -> None:
    """Count each primitive's instructions, code, tables and stack. On the host, time it."""
    from ..lab.bench import jobs
    from ..lab.bench.peers import everyone
    from ..lab.bench.primitives import ours

    if port:
        _on_board(port, jobs.choose(job or []), meter, meter_port, as_json)
        return
    if meter or meter_port:
        raise UserError(bench_board.NO_BOARD)
    if target not in TARGETS:
        raise UserError(f"there is no target {target!r}; choose among {', '.join(TARGETS)}")
    machine, chosen = TARGETS[target], jobs.choose(job or [])
    rows = ours(machine, chosen)
    if peers:
        with Console(stderr=True).status("Measuring the peers; their first build takes minutes"):
            rows += everyone(machine, chosen)
    rows.sort(key=lambda row: chosen.index(row["job"]))
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    shown = tables.table("job", "library", machine.unit, "code", "tables", "stack", text_columns=2)
    for row in rows:
        figures = (machine.unit, "code_bytes", "const_bytes", "stack_bytes")
        is_ours = row["library"] == "sealcrypto"
        shown.add_row(
            row["job"] if is_ours else "",
            row["library"] if is_ours else f"{row['library']} {row['variant']}",
            *(tables.number(row[figure]) for figure in figures),
        )
    Console().print(shown)
    print(f"{machine.caption}\nSizes are in bytes. --json adds flags and constant-time evidence.")


def _on_board(
    port: str, chosen: list[str], meter: str | None, meter_port: str | None, as_json: bool
) -> None:
    from ..nodes.flash.extra import require_tools

    require_tools()  # before the modules that import them
    rows = _measure_board(port, chosen, meter, meter_port)
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    metered = "meter" in rows[0]
    shown = tables.table("job", "microseconds", "calls", *["microjoules", "95% interval"] * metered)
    for row in rows:
        energy = _energy(row) if metered else ()
        shown.add_row(row["job"], tables.number(row["microseconds"]), str(row["calls"]), *energy)
    Console().print(shown)
    if metered:
        print(f"Energy is for one call, above idle, by the {rows[0]['meter']}.")
        if any(row["too_small"] for row in rows):
            print("Too small: this meter cannot tell the busy board from the idle one.")
    if rows[0]["timing"] == "hardware":
        print(f"Hardware at {rows[0]['cpu_mhz']} MHz. Medians, with the cost of a Python call.")
    else:
        print("Emulated: these are this computer's times, and say nothing of a chip's.")


def _measure_board(
    port: str, chosen: list[str], meter: str | None, meter_port: str | None
) -> list[dict[str, Any]]:
    from ..lab.bench import board_energy, on_board

    with bench_board.attached(port, meter, meter_port) as (remote, open_meter):
        rows = on_board.measure(remote, chosen)
        if not open_meter:
            return rows
        calls = [on_board.call_of(job) for job in chosen]
        status = Console(stderr=True).status("Measuring energy; a job takes 25 s or more")
        with open_meter() as opened, status:
            energies = list(board_energy.measure(remote, on_board.CHOOSE, calls, opened))
    return [row | energy for row, energy in zip(rows, energies, strict=True)]


def _energy(row: dict[str, Any]) -> tuple[str, str]:
    places = max(-4 - math.floor(math.log10(row["joules_high"] or 1)), 0)  # three figures of µJ
    mean, low, high = (
        tables.number(row[key], places, 1e6) for key in ("joules", "joules_low", "joules_high")
    )
    if row["too_small"]:
        return "too small", f"under {high}" if row["joules_high"] else tables.MISSING
    return mean, f"{low} to {high}"
