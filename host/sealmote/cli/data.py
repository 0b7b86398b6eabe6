"""`sealmote export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..home.folder import Home
from ..outputs.export import Format, export_readings
from ..store.rows import Selection
from ..support.errors import UserError
from ..support.moments import moment_us
from .options import HERE, HomeOption, option, switch


def _moment(help_text: str) -> Any:
    def parse(text: str) -> int:
        try:
            return moment_us(text)
        except (ValueError, OverflowError):
            raise typer.BadParameter("write a time as 2026-03-02T09:15, or an age as 2h") from None

    return option("T", help_text, parser=parse)


def export(
    form: Annotated[
        Format | None,
        typer.Option("--format", case_sensitive=False, help="Default: by the file's name, or csv."),
    ] = None,
    output: Annotated[
        Path | None, option("FILE", "Default: standard output.", "--output", "-o")
    ] = None,
    node: Annotated[list[str] | None, option("NAME", "Only this node. May be repeated.")] = None,
    since: Annotated[int | None, _moment("From this ISO time, or an age such as 2h.")] = None,
    until: Annotated[int | None, _moment("Up to this one, which is left out.")] = None,
    experiment: Annotated[str | None, option("NAME", "Only this experiment's readings.")] = None,
    follow: Annotated[bool, switch("--follow", "Go on printing them as they arrive.")] = False,
    home: HomeOption = HERE,
    as_json: Annotated[bool, switch("--json", "The same as --format jsonl.")] = False,
) -> None:
    """Write every reading, with its delays and sizes."""
    opened = Home.open(home)
    if as_json and form not in (None, Format.JSONL):
        raise UserError(f"--json and --format {form} disagree; give one of them")
    span = {key: at for key, at in (("since", since), ("until", until)) if at is not None}
    chosen = Selection(node or (), **span, experiment=experiment)
    export_readings(opened, chosen, Format.JSONL if as_json else form, output, follow)
