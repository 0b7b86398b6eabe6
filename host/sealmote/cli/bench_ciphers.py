"""`sealmote bench ciphers`."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

import typer

from ..lab.bench.ciphers import recommend
from ..lab.bench.ciphers.catalogue import Algorithm, algorithms
from ..lab.bench.ciphers.measurement import Workload
from ..lab.bench.ciphers.merit import Metrics
from ..lab.bench.ciphers.recommend import LEVEL_BITS, Recommendation
from ..lab.bench.ciphers.rows import Row, grouped
from ..lab.bench.ciphers.targets import TARGETS
from ..support.errors import UserError
from . import bench_board, tables
from .common import JsonOption, UnusedHomeOption, console, print_json

if TYPE_CHECKING:
    from ..lab.bench.ciphers.plan import Plan
    from ..lab.report.document import Table

_WORKLOADS: tuple[Workload, ...] = get_args(Workload)
_ROOMY_COLUMNS = 100  # in fewer, padding would break names across lines
_MOST_PAYLOAD_BYTES = 10 * 2**20


def _repeated(metavar: str, help_text: str, **limits: Any) -> Any:
    return typer.Option(metavar=metavar, help=f"{help_text} May be repeated.", **limits)


def ciphers(
    target: Annotated[
        list[str] | None, _repeated("T", f"{', '.join(TARGETS)} or all. Default: lx106.")
    ] = None,
    workload: Annotated[
        list[str] | None, _repeated("W", f"{', '.join(_WORKLOADS)} or all. Default: seal.")
    ] = None,
    algorithm: Annotated[
        list[str] | None, _repeated("NAME", "Only this one, or a pattern such as 'speck*'.")
    ] = None,
    payload: Annotated[
        list[int] | None,
        _repeated(
            "BYTES",
            "In place of a workload's own, but for the Triathlon's.",
            min=1,
            max=_MOST_PAYLOAD_BYTES,
        ),
    ] = None,
    level: Annotated[
        list[str] | None, _repeated("L", "Recommend for basic, advanced or admin. Default: all.")
    ] = None,
    weights: Annotated[
        str, typer.Option(metavar="CODE,RAM,TIME", help="Of the Triathlon's figure of merit.")
    ] = "1,1,1",
    runs: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Of each measurement.")
    ] = None,
    port: bench_board.PortOption = None,
    meter: bench_board.MeterOption = None,
    meter_port: bench_board.MeterPortOption = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a page, CSV and JSON in this folder.")
    ] = None,
    _home: UnusedHomeOption = None,
    as_json: JsonOption = False,
) -> None:
    """Rank the catalogue of ciphers on a small chip, and recommend one."""
    from ..lab.bench.ciphers import scoring
    from ..lab.bench.ciphers.plan import Plan

    if port and target:
        raise UserError("--port makes the board the target; leave out --target")
    if (meter or meter_port) and not port:
        raise UserError(bench_board.NO_BOARD)
    targets = _chosen("target", target or ["lx106"], list(TARGETS))
    workloads = _chosen("workload", workload or ["seal"], _WORKLOADS)
    levels = _chosen("level", level or ["all"], list(LEVEL_BITS))
    if level and "seal" not in workloads:
        raise UserError("a level's recommendation comes from --workload seal; add it")
    weighting = _weights(weights)
    plan = Plan(workloads, _algorithms(algorithm or ["*"]), sorted(set(payload or ())), runs)
    may_vary = bool(port or runs or "host" in targets or "pereira" in workloads)
    needed = ("scipy",) * may_vary + ("jinja2", "matplotlib") * bool(output)
    if not all(map(find_spec, needed)):
        raise UserError("intervals and pages need Sealmote's extra: pip install '.[report]'")
    if output:
        output.mkdir(parents=True, exist_ok=True)  # a bad path should not cost a long run
    if port:
        rows = _on_board(plan, port, meter, meter_port)
    else:
        with _progress() as progress:
            rows = plan.run([TARGETS[name] for name in targets], progress)
    scoring.mark(rows, weighting)
    recommendations = list(recommend.recommend(rows, levels))
    recommend.mark(recommendations)
    if as_json:
        print_json(rows)
    else:
        _show(rows, recommendations)
    if output:
        from ..lab.bench.ciphers import page

        index = page.write(rows, recommendations, weighting, output.resolve())
        print(index, file=sys.stderr if as_json else sys.stdout)


def _chosen(noun: str, names: Sequence[str], known: Sequence[Any]) -> list[Any]:
    for name in names:
        if name not in (*known, "all"):
            raise UserError(f"there is no {noun} {name!r}; choose among {', '.join(known)}, all")
    return list(known if "all" in names else dict.fromkeys(names))


def _algorithms(patterns: Sequence[str]) -> list[Algorithm]:
    """A mode's own name, such as aes-gcm, stands for all of its key sizes."""
    from difflib import get_close_matches

    chosen: dict[str, Algorithm] = {}
    for pattern in patterns:
        found = {
            name: each
            for name, each in algorithms().items()
            if fnmatchcase(name, pattern.lower()) or each.family == pattern.lower()
        }
        if not found:
            near = get_close_matches(pattern.lower(), algorithms(), cutoff=0.4)
            hint = f"try {' or '.join(near)}" if near else "docs/reference/lwcrypto.md lists them"
            raise UserError(f"there is no algorithm {pattern!r}; {hint}")
        chosen |= found
    return list(chosen.values())


def _weights(text: str) -> Metrics:
    try:
        weights = Metrics(*map(float, text.split(",")))
        if all(0 <= weight <= 1e6 for weight in weights) and not math.isclose(sum(weights), 0):
            return weights
    except (TypeError, ValueError):
        pass
    raise UserError(f"--weights takes those of code, RAM and time, such as 1,1,2, not {text!r}")


def _on_board(plan: "Plan", port: str, meter: str | None, meter_port: str | None) -> list[Row]:
    from ..nodes.flash.extra import require_tools

    require_tools()  # before the modules that import them
    from ..lab.bench.ciphers import board

    board.check(plan)
    with bench_board.attached(port, meter, meter_port) as (remote, opener), _progress() as progress:
        rows = board.measure(remote, plan, progress)
        if opener:
            with opener() as opened:
                board.add_energy(remote, rows, opened, progress)
    return rows


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int, str], None]]:
    """A bar on a terminal, and in a log a line for each finished stage."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    errors = Console(stderr=True)
    columns = "{task.description}", BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)

        def advance(stage: str, done: int, total: int, name: str) -> None:
            bar.update(task, description=f"{stage} {name}", completed=done, total=total)
            if done == total and not errors.is_terminal:
                print(f"{stage} {done} measured", file=sys.stderr, flush=True)

        yield advance


def _print_table(table: "Table") -> None:
    shown = tables.table(*(column.heading for column in table.columns), text_columns=0)
    if console.width < _ROOMY_COLUMNS:
        shown.padding = 0
    for made, column in zip(shown.columns, table.columns, strict=True):
        made.justify = "right" if column.numeric else "left"
    for row in table.rows:
        shown.add_row(*(cell or tables.MISSING for cell in table.shown(row)))
    console.print(table.title, style="bold")
    console.print(shown)
    console.print(f"{table.note}\n{table.caveat}\n", style="dim")


def _show(rows: Sequence[Row], recommendations: Sequence[Recommendation]) -> None:
    from ..lab.bench.ciphers import tables as ranking

    for (workload,), found in grouped(rows, "workload").items():
        console.print(f"{ranking.TITLES[workload]}\n", style="bold underline")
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
