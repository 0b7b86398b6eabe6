"""`sealmote report`."""

from dataclasses import asdict
from importlib.util import find_spec
from typing import Annotated

import typer

from ..home.folder import Home
from ..support.errors import UserError
from .common import HERE, HomeOption, JsonOption, print_json

_NEEDED = ("jinja2", "matplotlib", "numpy", "scipy")


def report(
    experiment: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the newest experiment.")
    ] = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
    battery_mah: Annotated[
        float | None, typer.Option(metavar="MAH", help="Give each cell's life on this battery.")
    ] = None,
) -> None:
    """Summarise delays, sizes, loss and power, and write report/index.html in the home."""
    if battery_mah is not None and not 0 < battery_mah < 1e9:
        raise UserError(f"--battery-mah takes a capacity such as 2000, not {battery_mah:g}")
    opened = Home.open(home)
    if not all(map(find_spec, _NEEDED)):
        raise UserError("a report needs Sealmote's extra: pip install '.[report]'")
    from ..lab.report import analysis, page, terminal

    results = analysis.analyse(opened.store_file, experiment, opened.power_file, battery_mah)
    folder = opened.folder.resolve() / "report"
    with opened.locked("report", "another report is being written; try again when it has finished"):
        page.write(results, folder)
    index = folder / "index.html"
    if as_json:
        print_json({**asdict(results), "page": str(index)})
    else:
        print(terminal.summary(results), index, sep="\n")
