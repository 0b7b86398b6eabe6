"""`sealmote power import`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from ..home.folder import Home
from ..lab.power.logs import alignment, importing
from ..lab.power.logs.log import Hints
from .options import HERE, HomeOption, JsonOption, argument, choice, option, seconds
from .output import print_json

_OUTCOMES = {
    "added": "Added.",
    "unchanged": "Imported already, so nothing was added.",
    "moved": "Imported already, so that recording was moved and nothing was added.",
    "replaced": "Imported already with other options, so that recording was replaced.",
}


def _column(units: str) -> Any:
    return option("COLUMN:UNIT", f"A name or a number from 1, a unit ({units}), or both.")


def import_log(
    file: Annotated[Path, argument("FILE", "A CSV log or a .ShizukuRec.")],
    node: Annotated[str | None, option("NAME", "The node that was measured.")] = None,
    time: Annotated[str | None, _column("s, ms, us, ns, min, h")] = None,
    voltage: Annotated[str | None, _column("V, mV, uV")] = None,
    current: Annotated[str | None, _column("A, mA, uA, nA")] = None,
    power: Annotated[str | None, _column("W, mW, uW")] = None,
    volts: Annotated[
        float | None, option("V", "The supply, if no column has it.", min=0.001, max=300)
    ] = None,
    interval: Annotated[
        float | None, seconds("--interval", "Between rows, if no column has the time.", 1e-6, 86400)
    ] = None,
    decimal: Annotated[Literal["point", "comma"] | None, choice("The decimal mark.")] = None,
    dates: Annotated[Literal["dmy", "mdy"] | None, choice("The order of day and month.")] = None,
    max_step: Annotated[
        float | None, seconds("--max-step", "A longer step between rows is a gap.", 1e-6)
    ] = None,
    zone: Annotated[
        str | None,
        option("ZONE", "Of times that state none: Europe/Berlin, UTC, +01:00.", "--zone"),
    ] = None,
    start: Annotated[str | None, option("TIME", "Of the first row, in ISO 8601.")] = None,
    run: Annotated[int | None, option("N", "The log began with this run.")] = None,
    experiment: Annotated[str | None, option("NAME", "The log began with this experiment.")] = None,
    offset: Annotated[
        float | None, seconds("--offset", "Moves the log later, or earlier if negative.", -1e9)
    ] = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Add a meter's log to the store, and print its totals."""
    opened = Home.open(home)
    mark = {"point": ".", "comma": ",", None: None}[decimal]
    day_first = dates == "dmy" if dates else None
    hints = Hints(time, voltage, current, volts, interval, mark, day_first, max_step, power)
    place = alignment.from_options(opened, zone, start, run, experiment, offset)
    result = importing.import_log(opened, file, node, hints, place)
    if as_json:
        print_json(asdict(result))
        return
    for quantity, how in result.columns.items():
        print(f"{quantity + ':':9}{how}")
    since = f" from {result.started_at}" if result.started_at else ""
    charge = "" if result.ah is None else f" {result.ah:.6g} Ah,"
    print(
        f"{result.rows:,} rows over {result.duration_s:g} s{since}:"
        f" {result.wh:.6g} Wh,{charge} {result.mean_w:.4g} W on average"
    )
    print(_OUTCOMES[result.outcome], *result.warnings, sep="\n")
