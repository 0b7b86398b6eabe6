"""`sealmote bench ciphers`."""

import math
import sys
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Annotated, Any

from ..lab.bench.ciphers import catalogue, merit, recommend
from ..lab.bench.ciphers import tables as ranking
from ..lab.bench.ciphers.measure import measure
from ..lab.bench.ciphers.plan import Plan
from ..lab.bench.ciphers.recommend import LEVEL_BITS, Recommendation
from ..lab.bench.ciphers.rows import grouped
from ..lab.bench.ciphers.workloads import WORKLOADS
from ..lab.bench.common import Row, check_names
from ..lab.bench.targets import HOST, TARGETS
from ..lab.report.document import Table
from ..support.errors import UserError
from . import bench_common, tables
from .options import JsonOption, UnusedHomeOption, option
from .output import console, print_json

_ROOMY_COLUMNS = 100  # in fewer, padding would break names across lines
_PAYLOAD = {"min": 1, "max": 10 * 2**20}  # bytes


def _repeated(metavar: str, help_text: str, **limits: Any) -> Any:
    return option(metavar, f"{help_text} May be repeated.", **limits)


def ciphers(
    target: Annotated[
        list[str] | None, _repeated("T", f"{', '.join(TARGETS)} or all. Default: lx106.")
    ] = None,
    workload: Annotated[
        list[str] | None, _repeated("W", f"{', '.join(WORKLOADS)} or all. Default: seal.")
    ] = None,
    algorithm: Annotated[
        list[str] | None, _repeated("NAME", "Only this one, or a pattern such as 'speck*'.")
    ] = None,
    payload: Annotated[
        list[int] | None,
        _repeated("BYTES", "In place of a workload's own, but for the Triathlon's.", **_PAYLOAD),
    ] = None,
    level: Annotated[
        list[str] | None, _repeated("L", "Recommend for basic, advanced or admin. Default: all.")
    ] = None,
    weights: Annotated[
        str, option("CODE,RAM,TIME", "Of the Triathlon's figure of merit.")
    ] = "1,1,1",
    runs: Annotated[int | None, option("N", "Of each measurement.", min=1, max=1000)] = None,
    mhz: bench_common.MhzOption = None,
    milliamps: bench_common.MilliampsOption = None,
    volts: bench_common.VoltsOption = 3.3,
    port: bench_common.PortOption = None,
    meter: bench_common.MeterOption = None,
    meter_port: bench_common.MeterPortOption = None,
    output: Annotated[
        Path | None, option("DIR", "Write a page, CSV and JSON in this folder.")
    ] = None,
    _home: UnusedHomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank the catalogue of ciphers on a small chip, and recommend one."""
    if port and target:
        raise UserError("--port makes the board the target; leave out --target")
    wiring = bench_common.wiring(port, meter, meter_port)
    targets = [TARGETS[name] for name in _chosen("target", target or ["lx106"], TARGETS)]
    supply = bench_common.supply(mhz, milliamps, volts, bool(port) or targets == [HOST])
    workloads = _chosen("workload", workload or ["seal"], WORKLOADS)
    levels = _chosen("level", level or ["all"], LEVEL_BITS)
    if level and "seal" not in workloads:
        raise UserError("a level's recommendation comes from --workload seal; add it")
    weighting, chosen = _weights(weights), catalogue.matching(algorithm or ["*"])
    plan = Plan(workloads, chosen, payload or (), runs, [] if wiring else targets)
    plan.require_packages(for_page=bool(output))
    if output:
        output.mkdir(parents=True, exist_ok=True)  # a bad path should not cost a long run
    with bench_common.progress_bar() as progress:
        if wiring:
            from ..lab.bench.ciphers import board

            rows = board.measure(wiring, plan, progress)
        else:
            rows = measure(plan, progress)
    if supply:
        supply.add_to(rows)
    merit.mark(rows, weighting)
    recommendations = recommend.recommend(rows, levels)
    recommend.mark(recommendations)
    if as_json:
        print_json(rows)
    else:
        _show(rows, recommendations)
        if supply:
            naming = "target", "algorithm", "variant", "payload_bytes"
            bench_common.show_supplied(rows, supply, *naming)
    if output:
        from ..lab.bench.ciphers import page

        index = page.write(rows, recommendations, weighting, output.resolve())
        print(index, file=sys.stderr if as_json else sys.stdout)


def _chosen(noun: str, names: Sequence[str], known: Collection[Any]) -> list[Any]:
    check_names(noun, names, [*known, "all"])
    return list(known if "all" in names else dict.fromkeys(names))


def _weights(text: str) -> merit.Metrics:
    try:
        weights = merit.Metrics(*map(float, text.split(",")))
        if all(0 <= weight <= 1e6 for weight in weights) and not math.isclose(sum(weights), 0):
            return weights
    except (TypeError, ValueError):
        pass
    raise UserError(f"--weights takes those of code, RAM and time, such as 1,1,2, not {text!r}")


def _print_table(table: Table) -> None:
    shown = tables.table(
        *(column.heading for column in table.columns),
        rows=([cell or None for cell in table.shown(row)] for row in table.rows),
        text_columns=[index for index, column in enumerate(table.columns) if not column.numeric],
    )
    if console.width < _ROOMY_COLUMNS:
        shown.padding = 0
    console.print(table.title, style="bold")
    console.print(shown)
    console.print(f"{table.note}\n{table.caveat}\n", style="dim")


def _show(rows: Sequence[Row], recommendations: Sequence[Recommendation]) -> None:
    for (workload,), found in grouped(rows, "workload").items():
        console.print(f"{WORKLOADS[workload].title}\n", style="bold underline")
        for table in ranking.ranked(found):
            _print_table(table)
    for word, meaning in ranking.TERMS:
        console.print(f"{word}: {meaning}", style="dim")
    case = None
    for each in recommendations:
        if case != (case := (each.target, each.payload_bytes)):
            where = f"{ranking.size(each.payload_bytes)} on {each.target}"
            console.print(f"\nThe fastest sound, authenticated cipher for {where}", style="bold")
        console.print(f"{each.level}, {LEVEL_BITS[each.level]} bits or more: {each}")
    if recommendations:
        console.print(f"\n{recommend.ONLY_THE_NODES}")
