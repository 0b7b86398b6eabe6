"""The options that commands share, and the ways to declare one."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from ..home.folder import Home
from ..home.settings import ServeSettings
from ..support import checked_toml


def argument(metavar: str, help_text: str) -> Any:
    return typer.Argument(metavar=metavar, help=help_text)


def option(metavar: str, help_text: str, *flags: str, **limits: Any) -> Any:
    """With no `flags`, it is named after its parameter."""
    return typer.Option(*flags, metavar=metavar, help=help_text, **limits)


def switch(flag: str, help_text: str) -> Any:
    return typer.Option(flag, help=help_text)


def choice(help_text: str) -> Any:
    return typer.Option(case_sensitive=False, help=help_text)


def seconds(flag: str, help_text: str, least: float = 0, most: float = 1e9) -> Any:
    def finite(value: float | None) -> float | None:
        if value is not None and math.isnan(value):
            raise typer.BadParameter("give a number")
        return value

    return option("S", help_text, flag, min=least, max=most, callback=finite)


HomeOption = Annotated[Path, option("DIR", "The home's folder.", envvar="SEALMOTE_HOME")]
# So that a script can give every command the same --home.
UnusedHomeOption = Annotated[Path | None, typer.Option("--home", hidden=True)]
JsonOption = Annotated[bool, switch("--json", "Print only JSON.")]
Listen = Annotated[str | None, option("ADDR", "0.0.0.0 lets nodes on the network in.")]
Port = Annotated[int | None, option("N", "0: any free port.", min=0, max=65535)]
HERE = Path()


def serve_settings(
    home: Home, listen: str | None, http_port: int | None, mqtt_port: int | None
) -> ServeSettings:
    options = {"listen": listen, "http_port": http_port, "mqtt_port": mqtt_port}
    typed = {key: value for key, value in options.items() if value is not None}
    return checked_toml.check(ServeSettings, home.settings().serve.model_dump() | typed, "options")
