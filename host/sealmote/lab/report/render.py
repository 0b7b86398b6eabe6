"""Turns a page into a folder: index.html, and its tables and figures as files."""

import base64
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

import jinja2

from ...support.errors import UserError
from . import formats
from .document import Page
from .table_files import as_csv, as_latex, escaped

# Names the files that we wrote, so that stale ones go and a user's own stay.
_LIST = ".files.json"


def _html(page: Page, template: str, context: dict[str, Any]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: formats.printable(value) if type(value) is str else value,
    )
    environment.filters["base64"] = lambda svg: base64.b64encode(svg.encode()).decode()
    environment.filters["unbroken"] = lambda text: re.sub(
        r"(?<=[A-Z])-", "\u2011", formats.unbroken(text)
    )
    return environment.get_template(template).render(context, page=page)


def _files(page: Page) -> dict[str, str | bytes]:
    files: dict[str, str | bytes] = {}
    figures = [*filter(None, [page.lead]), *(f for s in page.sections for f in s.figures)]
    for figure in (part for first in figures for part in (first, *first.continued)):
        files[figure.name + ".svg"] = figure.svg
        files[figure.name + ".pdf"] = figure.pdf()
        files[figure.name + ".caption.tex"] = escaped(figure.caption) + "\n"
    for table in (table for section in page.sections for table in section.tables):
        files[table.name + ".csv"] = as_csv(table)
        files[table.name + ".tex"] = as_latex(table)
    return files


def _written_before(folder: Path) -> set[str]:
    try:
        names = json.loads((folder / _LIST).read_bytes())
    except (FileNotFoundError, ValueError):
        return set()
    return {p.name for p in folder.iterdir() if isinstance(names, list) and p.name in names}


def write(
    page: Page,
    folder: Path,
    data: dict[str, str] | None = None,
    template: str = "page.html",
    **context: Any,
) -> Path:
    """Returns the path of index.html. No file is replaced until all of them are on the disk."""
    files = _files(page) | {"index.html": _html(page, template, context)} | (data or {})
    files[_LIST] = json.dumps(list(files))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        stale = _written_before(folder) - files.keys()
        with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as draft:
            for name, content in files.items():
                with Path(draft, name).open("wb") as file:
                    file.write(content.encode() if isinstance(content, str) else content)
                    file.flush()
                    os.fsync(file.fileno())
            for name in files:
                Path(draft, name).replace(folder / name)
        for name in stale:
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write the report in {folder}: {error.strerror}") from None
    return folder / "index.html"
