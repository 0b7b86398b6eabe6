"""An experiment as a folder to publish, which `report` reads as it does a home."""

import csv
import json
import sqlite3
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomlkit

from sealnode import VERSION

from ...home.folder import Home
from ...store import database, extract, measurements
from ...store.measured import Source, Span
from ...support.errors import UserError
from ...support.source_commit import source_commit
from ..power import energy, store
from .metering import choose

_SETTINGS = """# An experiment's bundle, made by Sealmote. bundle.json says what it holds.
# For its figures: sealmote report --home THIS_FOLDER
format = 1
"""


def make_bundle(home: Home, name: str | None, folder: Path) -> dict[str, Any]:
    """Returns what its bundle.json holds. The folder appears whole, or not at all."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is there already; name a new folder")
    with database.reading(home.store_file) as db:
        source = measurements.load(db, name)
    if not (experiment := source.experiment) or not source.span:
        raise UserError("no experiment has run a trial here; start with `sealmote experiment run`")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as scratch:
        made = Home(Path(scratch, "bundle"))
        made.folder.mkdir()
        made.settings_file.write_text(_SETTINGS)
        extract.extract(home.store_file, experiment.name, made.store_file)
        with database.reading(made.store_file) as db:
            messages = _write_csv(extract.messages(db), made.folder / "messages.csv")
            shown = measurements.load(db, experiment.name)
        bins = _copy_power(home, made, source, source.span)
        (made.folder / "plan.toml").write_text(tomlkit.dumps(_without_none(experiment.plan)))
        contents = {
            "format": 1,
            "experiment": experiment.name,
            "seed": experiment.seed,
            "run_by": {"version": experiment.version, "commit": experiment.commit},
            "bundled_by": {"version": VERSION, "commit": source_commit()},
            "nodes": {g.node: g.descriptions[-1] for g in shown.groups if g.descriptions},
            "trials": experiment.trials,
            "messages": messages,
            "power_bins": bins,
        }
        (made.folder / "bundle.json").write_text(json.dumps(contents, indent=1) + "\n")
        made.folder.replace(folder)
    return contents


def _copy_power(home: Home, made: Home, source: Source, span: Span) -> int:
    """The recordings that a report would use, within the experiment. Returns their bins' count."""
    with store.reading(home.power_file) as old, store.writing(made.power_file) as new:
        with store.transaction(new):
            for node, recorded in choose(energy.recordings(old), source)[0].items():
                for each in recorded:
                    store.copy(old, each.id, node, span, new)
        count = _write_csv(store.bins(new), made.folder / "power.csv")
        store.make_one_file(new)
    made.power_file.chmod(0o644)
    return count


def _write_csv(rows: sqlite3.Cursor, path: Path) -> int:
    count = 0
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(column[0] for column in rows.description)
        while chunk := rows.fetchmany(10_000):
            writer.writerows(chunk)
            count += len(chunk)
    return count


def _without_none(value: Any) -> Any:
    """TOML has no such value."""
    if isinstance(value, dict):
        return {k: _without_none(v) for k, v in value.items() if v is not None}
    return [*map(_without_none, value)] if isinstance(value, list) else value
