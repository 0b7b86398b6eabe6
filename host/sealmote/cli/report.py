"""`sealmote report`."""

from dataclasses import asdict
from typing import Annotated

from ..home.folder import Home
from .options import HERE, HomeOption, JsonOption, option
from .output import print_json


def report(
    experiment: Annotated[str | None, option("NAME", "Default: the newest experiment.")] = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
    battery_mah: Annotated[
        float | None, option("MAH", "Give each cell's life on this battery.")
    ] = None,
) -> None:
    """Summarise delays, sizes, loss and power, and write report/index.html in the home."""
    from ..lab.report.command import make_report

    results, index = make_report(Home.open(home), experiment, battery_mah)
    if as_json:
        print_json({**asdict(results), "page": str(index)})
    else:
        from ..lab.report import terminal

        print(terminal.summary(results), index, sep="\n")
