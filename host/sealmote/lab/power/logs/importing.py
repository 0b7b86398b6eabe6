"""Imports a log. The home's store is not written until the whole log has been read and summed."""

import math
import tempfile
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....home.folder import Home
from ....support.errors import ContentError, UserError
from .. import store
from ..samples import Samples
from . import shizuku, staging, summary, table
from .alignment import Alignment, in_utc
from .log import MOST_AMPS, MOST_VOLTS, Chunks, Findings, Hints
from .spool import Spool
from .time_order import TimeOrder

_LARGEST_BYTES = 4 * 10**9
_PATIENCE_ROWS = 5000  # unreadable ones, before a file that is mostly such rows is given up


def import_log(
    home: Home, path: Path, node: str | None, hints: Hints, alignment: Alignment
) -> summary.Summary:
    if hints.volts is not None and math.isnan(hints.volts):
        raise UserError("--volts is not a number; give one, as in --volts 3.3")
    if hints.current and hints.power:
        raise UserError("give --current or --power, not both")
    if node is not None:
        home.key_path(node)  # refuses what cannot be a node's name
    if not path.is_file():
        raise UserError(f"{path} is not a file; check the path")
    if path.stat().st_size > _LARGEST_BYTES:
        raise UserError(f"{path} is over the limit of 4 GB; split it, and import each part")
    # In the home, because the system's temporary folder may be in memory.
    with (
        tempfile.TemporaryDirectory(dir=home.folder, prefix="power.sqlite-import-") as folder,
        tempfile.TemporaryFile(dir=folder) as file,
    ):
        try:
            with np.errstate(all="ignore"):  # what overflows is left out as out of range
                log = _read(path, hints, Spool(file))
            return _store(home, log, node, alignment, Path(folder, "staged.sqlite"))
        except ContentError as error:
            raise UserError(f"{path}: {error}") from None


class _Log(NamedTuple):
    path: Path
    hints: Hints
    findings: Findings
    spool: Spool


def _read(path: Path, hints: Hints, spool: Spool) -> _Log:
    findings = Findings()
    reader = shizuku if shizuku.is_recording(path) else table
    for samples in reader.read(path, hints, findings):
        spool.add(samples)
        if findings.unreadable > max(spool.rows, _PATIENCE_ROWS):
            break
    if findings.unreadable > spool.rows and findings.empty_column:
        raise ContentError(f"{findings.empty_column}; name another column, or export the log again")
    if findings.unreadable > spool.rows:
        raise ContentError(
            f"most rows are unreadable or past {MOST_VOLTS} V or {MOST_AMPS} A, first"
            f" {findings.first_unreadable}; check the separator, or give --time, --voltage and"
            " --current as COLUMN:UNIT"
        )
    if spool.rows < 2:
        raise ContentError("fewer than two rows of samples, so no energy; check the file")
    if spool.newest_first:
        findings.warnings.append("The newest row comes first, so the log was read from its end.")
    if spool.oldest_row:
        findings.warnings.append(
            f"It is a ring buffer, read from its oldest sample in row {spool.oldest_row + 1:,}."
        )
    if not findings.has_charge:
        findings.warnings.append(
            "It has no voltage, so no charge or battery life; --volts gives them."
        )
    return _Log(path, hints, findings, spool)


def _store(
    home: Home, log: _Log, node: str | None, alignment: Alignment, staged: Path
) -> summary.Summary:
    path, hints, findings, spool = log
    with store.reading(home.power_file) as db:
        old = staging.find(db, findings.digest)
    chunks, dated = _on_clock(spool, findings, alignment)
    first = next(chunks)
    order = TimeOrder(first, hints.max_step_s)
    unfiltered = _UnfilteredSum()
    ordered = order.ordered(unfiltered.passing(chain([first], chunks)))
    earliest = next(ordered)
    start_at = _start_at(int(earliest.at[0]), dated, alignment, old)
    shift_us = (start_at or 0) - int(earliest.at[0])
    placed = (each._replace(at=each.at + shift_us) for each in chain([earliest], ordered))

    is_unknown = node is not None and node not in home.settings().nodes
    node = node or (old.node if old else None)
    aligned = start_at is not None
    recording = store.Recording(node, "import", path.name, None, findings.digest, aligned)
    totals = staging.stage(staged, recording, placed, order.longest_step_us, findings.has_charge)
    if order.backward * 2 > spool.rows:
        raise ContentError(
            "most rows go back in time; sort it, or split it where its clock restarts"
        )
    if not totals.covered_us:
        raise ContentError("every step between rows is a gap; give a larger --max-step")

    warnings = summary.warnings(findings, order, totals, aligned)
    outcome = staging.outcome(old, recording, totals)
    if old and outcome == "replaced" and (hints, alignment) == (Hints(), Alignment()):
        outcome = "unchanged"
        kept_wh = abs(old.totals.joules) / 3600
        warnings.append(f"The store keeps {kept_wh:.6g} Wh, from an import with other options.")
    if outcome != "unchanged":
        added = staging.commit(home.power_file, staged, recording)
        with store.reading(home.power_file) as db:
            others = staging.overlapping(db, added, node, totals) if aligned else []
        if others:
            warnings.append(f"It overlaps this node's recording from {', '.join(others[:3])}.")
    if not node:
        warnings.append("It belongs to no node. Import it again with --node NAME.")
    if is_unknown:
        warnings.append(f"No node is called {node} yet; `sealmote node list` shows them.")
    started = datetime.fromtimestamp(0, UTC) + timedelta(microseconds=totals.started_at)
    return summary.Summary(
        file=str(path),
        node=node,
        outcome=outcome,
        aligned=aligned,
        started_at=started.isoformat() if aligned else None,
        rows=spool.rows,
        duration_s=(totals.ended_at - totals.started_at) / 1e6,
        covered_s=totals.covered_us / 1e6,
        wh=abs(totals.joules) / 3600,
        ah=abs(totals.coulombs) / 3600 if findings.has_charge else None,
        mean_w=abs(totals.joules) / totals.covered_us * 1e6,
        bridged_wh=abs(unfiltered.joules) / 3600,
        bridged_ah=abs(unfiltered.coulombs) / 3600 if findings.has_charge else None,
        unreadable_rows=findings.unreadable,
        repeated_times=order.repeated,
        backward_times=order.backward,
        gaps=totals.gaps,
        columns=findings.columns,
        warnings=warnings,
    )


def _on_clock(spool: Spool, findings: Findings, alignment: Alignment) -> tuple[Chunks, bool]:
    """The samples, and whether their times count from 1970 in UTC."""
    clock = findings.clock
    if alignment.zone and clock == "local":
        findings.columns["time"] += f", in {alignment.zone}"
        return in_utc(spool.chunks(), alignment.zone), True
    if alignment.zone and alignment.start_at is None:
        if clock == "elapsed":
            raise ContentError("it has no date, so --zone cannot place it; give --start TIME too")
        findings.warnings.append("Its times state their own zone, so --zone was not used.")
    return spool.chunks(), clock == "instant"


def _start_at(
    first_at: int, dated: bool, alignment: Alignment, old: staging.Stored | None
) -> int | None:
    if alignment.start_at is not None:
        return alignment.start_at + alignment.offset_us
    if alignment == Alignment() and old and old.aligned:
        return old.totals.started_at
    if dated:
        return first_at + alignment.offset_us
    if alignment.offset_us:
        raise ContentError(
            "--offset has nothing to count from; give --run, --experiment or --start"
        )
    return None


class _UnfilteredSum:
    """Sums every step as it stands, as a spreadsheet would."""

    def __init__(self) -> None:
        self.joules = self.coulombs = 0.0

    def passing(self, chunks: Chunks) -> Chunks:
        last = Samples.of([])
        for chunk in chunks:
            at, volts, amps = last.followed_by(chunk)
            self.joules += float(np.trapezoid(volts * amps, at)) / 1e6
            self.coulombs += float(np.trapezoid(amps, at)) / 1e6
            last = Samples(at[-1:], volts[-1:], amps[-1:])
            yield chunk
