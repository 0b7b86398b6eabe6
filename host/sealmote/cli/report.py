"""`sealmote report` and `sealmote bundle`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from ..home.folder import Home
from .options import HERE, HomeOption, JsonOption, argument, option
from .output import print_json

_REPEAT = "May be repeated."


def report(
    experiment: Annotated[
        list[str] | None, option("NAME", f"Default: the newest. {_REPEAT}")
    ] = None,
    home: Annotated[list[Path] | None, option("DIR", f"A home or a bundle. {_REPEAT}")] = None,
    node: Annotated[list[str] | None, option("NAME", f"Only this node. {_REPEAT}")] = None,
    cell: Annotated[
        list[str] | None, option("SETTING=VALUE", f"Only such cells, as in curve=p521. {_REPEAT}")
    ] = None,
    output: Annotated[Path | None, option("DIR", "Default: report, in the home.")] = None,
    as_json: JsonOption = False,
    battery_mah: Annotated[
        float | None, option("MAH", "Give each cell's life on this battery.")
    ] = None,
) -> None:
    """Summarise and compare delays, sizes, loss and power, and write them as a page."""
    from ..lab.report import devices, terminal
    from ..lab.report.command import make_report
    from ..lab.report.selection import Selection

    selection = Selection.parse(node or (), cell or ())
    homes = [Home.open(each) for each in home or [HERE]]
    results, index = make_report(homes, experiment or (), selection, battery_mah, output)
    if as_json:
        pooled = [asdict(each) for each in devices.compare(results.cells)]
        print_json({**asdict(results), "devices": pooled, "page": str(index)})
    else:
        print(terminal.summary(results), index, sep="\n")


def bundle(
    folder: Annotated[Path, argument("DIR", "A new folder.")],
    experiment: Annotated[str | None, option("NAME", "Default: the newest experiment.")] = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Gather an experiment's rows, power, plan and versions to publish, with no key or secret."""
    from ..lab.report.bundle import make_bundle

    contents = make_bundle(Home.open(home), experiment, folder)
    if as_json:
        print_json(contents | {"folder": str(folder)})
    else:
        print(
            f"{folder} holds {contents['experiment']}: {contents['messages']:,} messages and"
            f" {contents['power_bins']:,} bins of power.\nNext: sealmote report --home {folder}"
        )
