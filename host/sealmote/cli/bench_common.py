"""The options and the progress bar that `bench primitives` and `bench ciphers` share."""

import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

from rich import progress
from rich.console import Console

from ..lab.bench.common import Progress, Row, Wiring
from ..lab.bench.supply import Supply
from ..lab.report import formats
from ..support.errors import UserError
from ..support.extras import require
from . import tables
from .options import option

PortOption = Annotated[str | None, option("P", "Time the board on this serial port instead.")]
MeterOption = Annotated[str | None, option("M", "Also measure the board's energy on this meter.")]
MeterPortOption = Annotated[str | None, option("P", "The meter's port, if it is not detected.")]
MhzOption = Annotated[
    int | None, option("N", "Give milliseconds at this clock.", min=1, max=10_000)
]
MilliampsOption = Annotated[
    float | None, option("MA", "With --mhz, give microjoules at this current.", min=0.001, max=1e5)
]
VoltsOption = Annotated[float, option("V", "And at this voltage.", min=0.1, max=100)]


def supply(mhz: int | None, milliamps: float | None, volts: float, is_timed: bool) -> Supply | None:
    """`is_timed` says that the target's own time is measured, and nothing is counted."""
    if milliamps and not mhz:
        raise UserError("--milliamps needs a clock; add --mhz")
    if mhz and is_timed:
        raise UserError("a board or the host is timed at its own clock; leave out --mhz")
    if not math.isfinite((milliamps or 0) + volts):
        raise UserError("--milliamps and --volts take numbers")
    return Supply(mhz, milliamps, volts) if mhz else None


def show_supplied(rows: Sequence[Row], supply: Supply, *naming: str) -> None:
    """`naming` has the keys that tell the rows apart."""
    lines = (
        [
            *(str(row[key]) for key in (*naming, "time_from")),
            *(formats.number(row[key]) or None for key in ("milliseconds", "microjoules")),
        ]
        for row in rows
        if row["time_from"]
    )
    headings = [key.replace("_", " ") for key in naming]
    print()
    tables.show(*headings, "from", "ms", "microjoules", rows=lines, text_columns=len(naming) + 1)
    print(f"Modelled, at {supply.words}. Energy is time x current x voltage.")


def wiring(port: str | None, meter: str | None, meter_port: str | None) -> Wiring | None:
    """None if there is no board. Call it before importing a module that drives one."""
    if port:
        require("flash", "mpremote")
        return Wiring(port, meter, meter_port)
    if meter or meter_port:
        raise UserError("a meter measures a board; name the board with --port")
    return None


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and in a log a line for each finished stage."""
    log = Console(stderr=True)
    counts = progress.BarColumn(20), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    columns, is_log = ("{task.description}", *counts), not log.is_terminal
    with progress.Progress(*columns, console=log, transient=True, disable=is_log) as bar:
        task = bar.add_task("Starting", total=None)

        def advance(stage: str, done: int, total: int, name: str) -> None:
            bar.update(task, description=f"{stage} {name}", completed=done, total=total)
            if done == total and is_log:
                print(f"{stage} {done} measured", file=sys.stderr, flush=True)

        yield advance
