"""`sealmote flash`."""

from pathlib import Path
from typing import Annotated

from ..home.folder import Home
from ..support.extras import require
from .options import HERE, HomeOption, JsonOption, argument, option, switch
from .output import home_flag, print_json

_UNITS = {"temperature_c": "°C", "humidity_pct": "%RH", "pressure_hpa": "hPa"}


def flash(
    name: Annotated[str, argument("NODE", "It is enrolled if it is new.")],
    port: Annotated[str | None, option("P", "Default: the one board that is plugged in.")] = None,
    image: Annotated[Path | None, option("FILE", "Write this firmware file.")] = None,
    build: Annotated[
        bool, switch("--build", "Build Sealmote's own firmware, for an ESP32 too.")
    ] = False,
    keep_firmware: Annotated[
        bool, switch("--keep-firmware", "Use the MicroPython that is on the board.")
    ] = False,
    module: Annotated[Path | None, option("FILE", "A sealcrypto.mpy, for --keep-firmware.")] = None,
    dry_run: Annotated[bool, switch("--dry-run", "Only list steps and needs.")] = False,
    yes: Annotated[bool, switch("--yes", "Download, erase or replace unasked.")] = False,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Make a board into a node, and wait for its first reading."""
    require("flash", "mpremote", "esptool", "mpy_cross")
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
        shown = ", ".join(
            f"{v:.1f} {_UNITS[key]}" if key in _UNITS else f"{key} {v:.12g}"
            for key, v in values
            if v is not None
        )
        step = "" if result["serving"] else f" Next: sealmote serve{home_flag(home)}"
        print(f"{name} reports {shown or 'no values'}.{step}")
