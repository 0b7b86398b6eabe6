"""`sealmote export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..home.folder import Home
from ..outputs.export import Format, export_readings
from ..support.errors import UserError
from .common import HERE, HomeOption


def export(
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: by the file's name, or csv."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Default: standard output."),
    ] = None,
    node: Annotated[str | None, typer.Option(metavar="NAME", help="Only this node.")] = None,
    home: HomeOption = HERE,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format jsonl.")] = False,
) -> None:
    """Write every reading, with its delays and sizes."""
    opened = Home.open(home)
    if as_json and form not in (None, Format.JSONL):
        raise UserError(f"--json and --format {form} disagree; give one of them")
    export_readings(opened, node, Format.JSONL if as_json else form, output)
