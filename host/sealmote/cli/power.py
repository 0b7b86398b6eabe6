"""`sealmote power`."""

import asyncio
import logging
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer
from rich.live import Live

from ..home.folder import Home
from ..lab.power import command, store
from ..lab.power.recorder import Status
from ..support.logs import start_logging
from . import power_import, tables
from .options import HERE, HomeOption, JsonOption, option, seconds
from .output import console, print_json, print_result
from .tables import number

app = typer.Typer(help="Record a USB meter, or import its log.", rich_markup_mode=None)
_REFRESH_S = 0.25
_LINE_EVERY_S = 10  # where there is no terminal
_log = logging.getLogger(__name__)


@app.command()
def record(
    node: Annotated[str | None, option("NAME", "The node that the meter feeds.")] = None,
    meter: Annotated[str | None, option("MODEL", "Such as ct3. Default: by its USB id.")] = None,
    port: Annotated[
        str | None, option("P", "A serial port, or a USB serial number or place.")
    ] = None,
    duration: Annotated[float | None, seconds("--seconds", "Stop after this long.")] = None,
    raw: Annotated[Path | None, option("FILE", "Save the meter's bytes, for a bug report.")] = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Record a meter, until Ctrl-C."""
    live = Live(console=console, auto_refresh=False, transient=True)
    is_live = console.is_terminal and not as_json

    def show(status: Status) -> None:
        if is_live:
            live.start()
            live.update(_read_out(status), refresh=True)
        else:
            _log.info("%s", _read_out(status))

    start_logging()
    every_s = _REFRESH_S if is_live else _LINE_EVERY_S
    work = command.record(Home.open(home), node, meter, port, raw, duration, show, every_s)
    try:
        recorder = asyncio.run(work)
    finally:
        live.stop()
    status = recorder.status()
    mean_w = status.wh * 3600 / status.measured_s
    about = {"recordings": recorder.recordings, "node": node, "meter": recorder.model.title}
    totals = {key: getattr(status, key) for key in ("measured_s", "wh", "ah", "gaps")}
    ids = " and ".join(map(str, recorder.recordings))
    said = f"Stored as recording {ids}: {_totals(status)}, at a mean of {mean_w:.4g} W."
    print_result(as_json, about | totals | {"mean_w": mean_w}, said)


def _read_out(status: Status) -> str:
    now = (
        f"{number(status.volts, 3)} V  {number(status.amps, 2, 1000)} mA"
        f"  {number(status.watts, 4)} W"
    )
    return f"{now} | {_totals(status)}" + (f" | {status.fault}" if status.fault else "")


def _totals(status: Status) -> str:
    return (
        f"{status.wh * 1000:,.3f} mWh and {status.ah * 1000:,.3f} mAh"
        f" in {status.measured_s:,.1f} s, {status.gaps} gap{'' if status.gaps == 1 else 's'}"
    )


app.command("import")(power_import.import_log)


@app.command("list")
def list_recordings(home: HomeOption = HERE, as_json: JsonOption = False) -> None:
    """Show each recording and imported log."""
    with store.reading(Home.open(home).power_file) as db:
        found = store.summaries(db)
    if as_json:
        print_json({"recordings": found})
    elif not found:
        print("No recordings yet. Next: sealmote power record, or sealmote power import FILE")
    else:
        headings = "id", "node", "from", "began (UTC)", "seconds", "mWh", "mAh", "gaps"
        tables.show(*headings, rows=map(_listed, found), text_columns=4)


def _listed(row: tables.Row) -> list[object]:
    began = None if row["aligned"] else "not aligned"
    if row["aligned"] and row["started_at"] is not None:
        began = f"{datetime.fromtimestamp(row['started_at'] / 1e6, UTC):%Y-%m-%d %H:%M:%S}"
    source = "a simulated meter" if row["source"] == "simulated" else row["meter"]
    totals = number(row["measured_s"], 1), number(row["wh"], 3, 1000), number(row["ah"], 3, 1000)
    return [row["id"], row["node"], source, began, *totals, number(row["gaps"])]


RecordingId = Annotated[
    int, typer.Argument(metavar="ID", min=1, max=2**63 - 1, help="From `sealmote power list`.")
]


@app.command()
def assign(
    recording: RecordingId,
    node: Annotated[str, typer.Argument(metavar="NODE")],
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Say which node a recording measured."""
    opened = Home.open(home)
    opened.node(node)
    store.assign(opened.power_file, recording, node)
    said = f"Recording {recording} is {node}'s."
    print_result(as_json, {"recording": recording, "node": node}, said)


@app.command()
def remove(recording: RecordingId, home: HomeOption = HERE, as_json: JsonOption = False) -> None:
    """Delete a recording for good. A log can then be imported again."""
    store.remove(Home.open(home).power_file, recording)
    print_result(as_json, {"removed": recording}, f"Removed recording {recording}.")
