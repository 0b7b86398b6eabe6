"""`sealmote export`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..home.folder import Home
from ..outputs.export import Format, write_file, write_text
from ..store import database, rows
from ..support.errors import UserError
from .common import HERE, HomeOption

_BY_SUFFIX = {".jsonl": Format.JSONL, ".ndjson": Format.JSONL, ".parquet": Format.PARQUET}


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
    form = Format.JSONL if as_json else form
    form = form or _BY_SUFFIX.get(output.suffix.lower() if output else "", Format.CSV)
    if form is Format.PARQUET and not output:
        raise UserError("Parquet goes to a file; add --output FILE.parquet")
    if output and opened.owns(output):
        raise UserError(f"{output} is one of the home's own files; choose another --output")
    with database.reading(opened.store_file) as db:
        if node and not db.execute("SELECT 1 FROM boots WHERE node = ?", (node,)).fetchone():
            opened.node(node)
        if output:
            write_file(rows.select(db, node), form, output)
        else:
            write_text(rows.select(db, node), form, sys.stdout)
