"""The options and the progress bar that `bench primitives` and `bench ciphers` share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from rich import progress
from rich.console import Console

from ..lab.bench.common import Progress, Wiring
from ..support.errors import UserError
from ..support.extras import require
from .options import option

PortOption = Annotated[str | None, option("P", "Time the board on this serial port instead.")]
MeterOption = Annotated[str | None, option("M", "Also measure the board's energy on this meter.")]
MeterPortOption = Annotated[str | None, option("P", "The meter's port, if it is not detected.")]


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
