"""The commands, of which only the one that is run is imported."""

from importlib import import_module
from typing import Annotated

import typer

from sealnode import VERSION

# The module of each. It has a function of that name, or else the group of commands `app`.
_MODULES = {
    "demo": "demo",
    "init": "nodes",
    "node": "nodes",
    "flash": "flash",
    "serve": "hosting",
    "backup": "hosting",
    "experiment": "experiment",
    "power": "power",
    "report": "report",
    "bundle": "report",
    "export": "data",
    "bench": "bench",
}
_GROUPS = ("node", "experiment", "power", "bench")


def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Sensor readings, sealed from the node to your store. Start with `sealmote demo`."""
    if version or not context.invoked_subcommand:
        print(f"sealmote {VERSION}" if version else context.get_help())
        raise typer.Exit


def load(wanted: str = "") -> typer.Typer:
    """With that command, or with all of them if it is none."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    help_flags = {"help_option_names": ["-h", "--help"]}
    app.callback(invoke_without_command=True, context_settings=help_flags)(_root)
    for name in [wanted] if wanted in _MODULES else _MODULES:
        module = import_module(f".{_MODULES[name]}", __package__)
        if name in _GROUPS:
            app.add_typer(module.app, name=name)
        else:
            app.command()(getattr(module, name))
    return app


def in_order(words: list[str]) -> list[str]:
    """Moves a --home or --json that was typed before the command's name to after it."""
    name: list[str] = []
    early: list[str] = []
    while words and (not name or name[-1] in _GROUPS):
        if not words[0].startswith("-"):
            name.append(words[0])
            words = words[1:]
        elif words[0].partition("=")[0] in ("--home", "--json"):
            length = 2 if words[0] == "--home" else 1
            early, words = early + words[:length], words[length:]
        else:
            break
    is_whole = name and name[-1] not in _GROUPS
    return [*name, *early, *words] if is_whole else [*name, *words]
