"""`sealmote serve` and `sealmote backup`."""

import asyncio
import signal
from pathlib import Path
from typing import Annotated, Any

from .. import serve as host
from ..home.backup import back_up
from ..home.folder import Home
from ..home.settings import Part, Settings
from ..support.logs import start_logging
from ..support.watched import Watched
from .options import HERE, HomeOption, JsonOption, Listen, Port, argument, choice, serve_settings
from .output import print_json, print_result


def serve(
    listen: Listen = None,
    http_port: Port = None,
    mqtt_port: Port = None,
    dashboard_port: Port = None,
    only: Annotated[Part | None, choice("Run one half. The gateway holds no key.")] = None,
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Run the broker, the gateway, the observer and the dashboard, until Ctrl-C."""

    def on_ready(where: dict[str, Any]) -> None:
        if as_json:
            print_json(where, one_line=True)

    opened = Home.open(home)
    ports = serve_settings(opened, listen, http_port, mqtt_port)
    start_logging(bounded=True)
    asyncio.run(host.serve(opened, ports, dashboard_port, only, _load_classic, on_ready))


def _load_classic(settings: Watched[Settings]) -> host.LabPlugin:
    from ..lab.classic.plugin import Classic

    return Classic(settings)


def backup(
    destination: Annotated[Path, argument("DEST", "A new folder to fill.")],
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Copy the settings, keys and readings, even while the home runs."""
    opened = Home.open(home)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the draft is removed
    files = back_up(opened, destination)
    said = f"Backed up to {destination}. It holds every key, so keep it private."
    print_result(as_json, {"folder": str(destination.resolve()), "files": files}, said)
