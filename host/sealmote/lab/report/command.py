"""What `sealmote report` does. It imports the rest only once it has found the libraries."""

import os
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from ...home.folder import Home
from ...store import database, experiments
from ...support.errors import UserError
from ...support.extras import require
from .combining import combine
from .results import Results
from .selection import Selection


def make_report(
    homes: Sequence[Home],
    names: Sequence[str],
    selection: Selection,
    battery_mah: float | None,
    output: Path | None,
) -> tuple[Results, Path]:
    """Returns what was found, and the page that shows it. `names` are of experiments."""
    if battery_mah is not None and not 0 < battery_mah < 1e9:
        raise UserError(f"--battery-mah takes a capacity such as 2000, not {battery_mah:g}")
    require("report", "jinja2", "matplotlib", "scipy")
    from . import analysis, page

    by_folder = {home.folder.resolve(): home for home in homes}
    if len(by_folder) > 1 and not output:
        raise UserError("a report of several homes belongs in none of them; add --output DIR")
    shared = os.path.commonpath([folder.parent for folder in by_folder])
    parts = [
        (
            home.folder.resolve().relative_to(shared).as_posix(),
            analysis.analyse(home.store_file, name, home.power_file, battery_mah, selection),
        )
        for home, name in _wanted(list(by_folder.values()), list(dict.fromkeys(names)))
    ]
    selection.insist_on_matches([cell for _, results in parts for cell in results.cells])
    results = combine(parts)
    busy = "another report is being written; try again when it has finished"
    with nullcontext() if output else homes[0].locked("report", busy):
        return results, page.write(results, (output or homes[0].folder / "report").resolve())


def _wanted(homes: Sequence[Home], names: Sequence[str]) -> Iterator[tuple[Home, str | None]]:
    """Each named experiment from every home that has it, or else each home's newest."""
    if not names:
        yield from ((home, None) for home in homes)
        return
    if len(homes) == 1:
        yield from ((homes[0], name) for name in names)
        return
    known = {}
    for home in homes:
        with database.reading(home.store_file) as db:
            known[home.folder] = experiments.by_name(db)
        if not known[home.folder].keys() & names:
            raise UserError(f"{home.folder} has none of those experiments; name one of its own too")
    for name in names:
        if not (owners := [home for home in homes if name in known[home.folder]]):
            raise UserError(f"none of these homes has an experiment named {name!r}")
        yield from ((home, name) for home in owners)
