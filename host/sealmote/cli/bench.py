"""`sealmote bench`."""

import math
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from ..lab.bench.common import Row, check_names
from ..lab.bench.targets import HOST, LX106, RV32, Target
from ..lab.report.formats import number
from . import bench_ciphers, bench_common, bench_observer, tables
from .options import JsonOption, UnusedHomeOption, argument, option, switch
from .output import print_json

_TARGETS = {target.name: target for target in (LX106, RV32, HOST)}

app = typer.Typer(help="Measure the cryptography and the observer.", rich_markup_mode=None)
app.command()(bench_ciphers.ciphers)
app.command()(bench_observer.observer)


@app.command()
def primitives(
    target: Annotated[
        str, option("|".join(_TARGETS), "An emulated core, or this computer.")
    ] = "lx106",
    job: Annotated[list[str] | None, option("NAME", "Only this job. May be repeated.")] = None,
    peers: Annotated[bool, typer.Option(help="Compare with other libraries.")] = True,
    mhz: bench_common.MhzOption = None,
    milliamps: bench_common.MilliampsOption = None,
    volts: bench_common.VoltsOption = 3.3,
    port: bench_common.PortOption = None,
    meter: bench_common.MeterOption = None,
    meter_port: bench_common.MeterPortOption = None,
    _home: UnusedHomeOption = None,
    as_json: Annotated[bool, switch("--json", "Print a list of rows.")] = False,
) -> None:
    """Count each primitive's instructions, code, tables and stack. On the host, time it."""
    from ..lab.bench.primitives import jobs, measure
    from ..lab.bench.primitives.peers import compared

    chosen = jobs.choose(job or [])
    supply = bench_common.supply(mhz, milliamps, volts, bool(port) or target == HOST.name)
    if wiring := bench_common.wiring(port, meter, meter_port):
        from ..lab.bench.primitives import board

        with bench_common.progress_bar() as progress:
            rows = board.measure(wiring, chosen, progress)
    else:
        check_names("target", [target], _TARGETS)
        with Console(stderr=True).status("Measuring; the peers' first build takes minutes"):
            rows = (compared if peers else measure.ours)(_TARGETS[target], chosen, mhz)
    if supply:
        supply.add_to(rows, target)
    if as_json:
        print_json(rows)
    elif wiring:
        _show_times(rows)
    else:
        _show_counts(rows, _TARGETS[target])
        if supply:
            bench_common.show_supplied(rows, supply, "job", "library", "variant")


@app.command()
def program(
    elf: Annotated[Path, argument("ELF", "A bare lx106 program, for QEMU's sim machine.")],
    function: Annotated[str | None, option("NAME", "Count only its calls.")] = None,
    in_ram: Annotated[bool, switch("--in-ram", "Charge nothing for the flash cache.")] = False,
    mhz: Annotated[int, option("N", "The clock.", min=1, max=10_000)] = 80,
    milliamps: bench_common.MilliampsOption = None,
    volts: bench_common.VoltsOption = 3.3,
    _home: UnusedHomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Model the cycles that an ESP8266 would take for your own program."""
    from ..lab.bench import cycle_model

    supply = bench_common.supply(mhz, milliamps, volts, False)
    assert supply
    counts = cycle_model.count(elf, mhz, function, not in_ram)
    found = counts | supply.cost(counts["cycles"])
    if as_json:
        print_json(found | {"source": cycle_model.CAPTION})
        return
    shown = [key for key in (*counts, "milliseconds", "microjoules") if found[key] is not None]
    tables.show(
        "", supply.words, rows=[(key.replace("_", " "), number(found[key])) for key in shown]
    )
    print(cycle_model.CAPTION)


def _show_counts(rows: list[Row], target: Target) -> None:
    def cells(row: Row) -> list[str]:
        is_ours = row["library"] == "sealcrypto"
        names = [row["job"], "sealcrypto"] if is_ours else ["", "{library} {variant}".format(**row)]
        keys = target.unit, "code_bytes", "const_bytes", "stack_bytes"
        return names + [tables.number(row[key]) for key in keys]

    headings = "job", "library", target.unit, "code", "tables", "stack"
    tables.show(*headings, rows=map(cells, rows), text_columns=2)
    print(f"{target.caption}\nSizes are in bytes. --json adds flags and constant-time evidence.")


def _show_times(rows: list[Row]) -> None:
    headings = "job", "microseconds", "calls"
    lines = [(row["job"], tables.number(row["microseconds"]), row["calls"]) for row in rows]
    if "meter" not in rows[0]:
        tables.show(*headings, rows=lines)
    else:
        metered = ((*line, *_energy(row)) for line, row in zip(lines, rows, strict=True))
        tables.show(*headings, "microjoules", "95% interval", rows=metered)
        print(f"Energy is for one call, above idle, by the {rows[0]['meter']}.")
        if any(row["too_small"] for row in rows):
            print("Too small: this meter cannot tell the busy board from the idle one.")
    if rows[0]["timing"] == "hardware":
        print(f"Hardware at {rows[0]['cpu_mhz']} MHz. Medians, with the cost of a Python call.")
    else:
        print("Emulated: these are this computer's times, and say nothing of a chip's.")


def _energy(row: Row) -> tuple[str, str]:
    places = max(-4 - math.floor(math.log10(row["joules_high"] or 1)), 0)  # three figures of µJ
    mean, low, high = (
        tables.number(row[key], places, 1e6) for key in ("joules", "joules_low", "joules_high")
    )
    if row["too_small"]:
        return "too small", f"under {high}" if row["joules_high"] else tables.MISSING
    return mean, f"{low} to {high}"
