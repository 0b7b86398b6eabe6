"""`sealmote serve` and `sealmote backup`."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated

import typer

from ..home.folder import Home
from ..home.settings import Part, ServeSettings
from ..support.logs import start_logging
from ..support.processes import interruption
from .common import (
    HERE,
    HomeOption,
    JsonOption,
    Listen,
    Port,
    choice,
    print_json,
    serve_settings,
)

_log = logging.getLogger(__name__)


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
    opened = Home.open(home)
    ports = serve_settings(opened, listen, http_port, mqtt_port)
    start_logging(bounded=True)
    asyncio.run(_serve(opened, ports, dashboard_port, only, as_json))


async def _serve(
    home: Home, ports: ServeSettings, dashboard_port: int | None, only: Part | None, as_json: bool
) -> None:
    from ..observer.upkeep import upkeep
    from ..serve import hosting, offering_dashboard

    with interruption() as interrupted:
        async with hosting(home, ports, only) as host, AsyncExitStack() as stack:
            tls = ", over TLS" if host.broker.tls else ""
            _log.info("broker: %s (%s%s)", host.broker, host.broker.description, tls)
            if host.http_port:
                _log.info("gateway: http://%s:%d", ports.listen, host.http_port)
            url = None
            if only is not Part.GATEWAY:
                _log.info("observer: storing in %s", home.store_file)
                await stack.enter_async_context(upkeep(home))
                offered = offering_dashboard(home, host.broker, dashboard_port)
                url = await stack.enter_async_context(offered)
            if as_json:
                where = {"http_port": host.http_port, "mqtt_port": host.broker.port}
                about = {"broker": host.broker.description, "dashboard": url}
                print_json(where | about, one_line=True)
            await asyncio.wait([interrupted, host.failed], return_when=asyncio.FIRST_COMPLETED)
    _log.info("stopped")


def backup(
    destination: Annotated[Path, typer.Argument(metavar="DEST", help="A new folder to fill.")],
    home: HomeOption = HERE,
    as_json: JsonOption = False,
) -> None:
    """Copy the settings, keys and readings, even while the home runs."""
    from ..home.backup import back_up

    opened = Home.open(home)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the draft is removed
    files = back_up(opened, destination)
    if as_json:
        print_json({"folder": str(destination.resolve()), "files": files})
    else:
        print(f"Backed up to {destination}. It holds every key, so keep it private.")
