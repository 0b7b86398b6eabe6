"""`sealmote flash`."""

from pathlib import Path
from typing import Annotated

import typer

from ..home.folder import Home
from .common import HERE, HomeOption, JsonOption, home_flag, print_json

_UNITS = {"temperature_c": "°C", "humidity_pct": "%RH", "pressure_hpa": "hPa"}


def flash(
    name: Annotated[str, typer.Argument(metavar="NODE", help="It is enrolled if it is new.")],
    port: Annotated[
        str | None, typer.Option(metavar="P", help="Default: the one board that is plugged in.")
    ] = None,
    image: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write this firmware file.")
    ] = None,
    build: Annotated[
        bool, typer.Option("--build", help="Build Sealmote's own firmware, for an ESP32 too.")
    ] = False,
    keep_firmware: Annotated[
        bool, typer.Option("--keep-firmware", help="Use the MicroPython that is on the board.")
    ] = False,
    module: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A sealcrypto.mpy, for --keep-firmware.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list steps and needs.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Download, erase or replace unasked.")] = False,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Make a board into a node, and wait for its first reading."""
    from ..nodes.flash.extra import require_tools

    require_tools(("mpremote", "esptool", "mpy-cross"))  # before the modules that import them
    from ..nodes.flash import flow, plan
    from ..nodes.flash.dialogue import Dialogue
    from ..nodes.flash.request import Request

    request = Request(name, port, image, keep_firmware, module, build)
    result = (plan.plan if dry_run else flow.flash)(Home.open(home), request, Dialogue(yes))
    if as_json:
        print_json(result)
    elif dry_run:
        print(f"With the board on {result['port']}, this would:", *result["steps"], sep="\n- ")
        for chip, needs in result["needs"].items():
            print(f"An {chip} needs:", *needs, sep="\n- ")
        for chip, cause in result["refused"].items():
            print(f"An {chip} would be refused: {cause}")
    else:
        values = result["reading"].items()
        shown = ", ".join(f"{v:.1f} {_UNITS[key]}" for key, v in values if v is not None)
        step = "" if result["serving"] else f" Next: sealmote serve{home_flag(home)}"
        print(f"{name} reports {shown}.{step}")
