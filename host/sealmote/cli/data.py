"""`sealmote export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..home.folder import Home
from ..outputs.export import Format, export_readings
from ..support.errors import UserError
from .options import HERE, HomeOption, option, switch


def export(
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: by the file's name, or csv."),
    ] = None,
    output: Annotated[
        Path | None, option("FILE", "Default: standard output.", "--output", "-o")
    ] = None,
    node: Annotated[str | None, option("NAME", "Only this node.")] = None,
    home: HomeOption = HERE,
    as_json: Annotated[bool, switch("--json", "The same as --format jsonl.")] = False,
) -> None:
    """Write every reading, with its delays and sizes."""
    opened = Home.open(home)
    if as_json and form not in (None, Format.JSONL):
        raise UserError(f"--json and --format {form} disagree; give one of them")
    export_readings(opened, node, Format.JSONL if as_json else form, output)
