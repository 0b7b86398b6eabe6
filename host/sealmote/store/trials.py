"""An experiment's schedule. All of it is in the store, so a rollback or a kill leaves it whole."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .database import into

_MOST_FAILURES = 3  # of one cell in one block, before a node gives that cell up
_WITH_ITS_BLOCK = "its block was interrupted"


class Cell(NamedTuple):
    profile: str
    transport: str
    agreement: str | None
    curve: str | None
    cipher: str | None
    payload_bytes: int | None
    interval_ms: int
    cpu_mhz: int | None
    wifi_power_saving: bool | None = None
    deep_sleep: bool = False

    @classmethod
    def stored(cls, row: Sequence[Any]) -> "Cell":
        """SQLite has 0 and 1 for false and true."""
        *rest, saving, sleeps = row
        return cls._make([*rest, None if saving is None else bool(saving), bool(sleeps)])


class Trial(NamedTuple):
    id: int
    node: str
    block: int
    cell_id: int
    duration_ms: int
    offered_boot: int | None
    cell: Cell


_OF_EXPERIMENT = "cell_id IN (SELECT id FROM cells WHERE experiment_id = :experiment)"
# The test for both states lets SQLite use the index of open trials.
_OPEN = f"""
SELECT t.id, node, block, cell_id, duration_ms, offered_boot, {", ".join(Cell._fields)}
FROM trials t JOIN whole_cells c ON c.id = cell_id
WHERE state IN ('waiting', 'running') AND state = :state AND experiment_id = :experiment
"""


class Trials:
    """Only the experiment that `resume` named is scheduled."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.experiment: int | None = None

    def create(
        self,
        header: tuple[str, str, int, str, int],
        cells: Sequence[Cell],
        order: Iterable[tuple[str, int, int]],
        times_ms: tuple[int, int],
        commit: str | None = None,
    ) -> int:
        """`header` is name, plan, seed, version and start. `order` gives node, block and cell."""
        db = self._db
        columns = "name", "plan", "seed", "version", "started_at"
        experiment = db.execute("INSERT " + into("experiments", *columns), header)
        db.execute("INSERT INTO commits VALUES (?, ?)", (experiment.lastrowid, commit))
        query = "INSERT " + into("cells", "experiment_id", *Cell._fields[:-2])
        ids = [db.execute(query, (experiment.lastrowid, *cell[:-2])).lastrowid for cell in cells]
        powers = [(cell_id, *cell[-2:]) for cell_id, cell in zip(ids, cells, strict=True)]
        db.executemany("INSERT INTO cell_power VALUES (?, ?, ?)", powers)
        db.executemany(
            "INSERT INTO trials (node, block, cell_id, warmup_ms, duration_ms) VALUES (?,?,?,?,?)",
            [(node, block, ids[index], *times_ms) for node, block, index in order],
        )
        return experiment.lastrowid or 0

    def resume(self, experiment: int, now: int) -> None:
        self.experiment = experiment
        self.interrupt_all("the run was stopped", now)

    def running(self, node: str) -> Trial | None:
        return self._first("running", node)

    def waiting(self, node: str) -> Trial | None:
        return self._first("waiting", node)

    def occupy(self, node: str) -> bool:
        return bool(self.running(node) or self.waiting(node))

    def offer(self, trial: Trial, boot_id: int, now: int) -> None:
        self._db.execute(
            "UPDATE trials SET state = 'running', offered_boot = ?, started_at = ? WHERE id = ?",
            (boot_id, now, trial.id),
        )

    def finish(self, trial: Trial, taken: int, now: int) -> None:
        self._db.execute(
            "UPDATE trials SET state = 'done', taken = ?, ended_at = ? WHERE id = ?",
            (taken, now, trial.id),
        )

    def refuse(self, trial: Trial, cause: str, now: int) -> None:
        """The node will not be given this cell again."""
        self._db.execute(
            "UPDATE trials SET state = 'refused', cause = ?, ended_at = iif(id = ?, ?, NULL)"
            " WHERE node = ? AND cell_id = ? AND state IN ('waiting', 'running')",
            (cause, trial.id, now, trial.node, trial.cell_id),
        )

    def fail(self, trial: Trial, cause: str, now: int) -> None:
        (earlier,) = self._db.execute(
            "SELECT count(*) FROM trials WHERE (node, block, cell_id, cause) = (?, ?, ?, ?)",
            (trial.node, trial.block, trial.cell_id, cause),
        ).fetchone()
        if earlier + 1 < _MOST_FAILURES:
            self._interrupt(trial.node, trial.block, cause, now)
        else:
            self.refuse(trial, f"{cause}, {_MOST_FAILURES} times", now)

    def interrupt_all(self, cause: str, now: int) -> None:
        """Every block that has begun and not ended."""
        query = f"""SELECT node, block FROM trials WHERE {_OF_EXPERIMENT} GROUP BY node, block
            HAVING max(state IN ('running', 'done')) AND max(state IN ('waiting', 'running'))"""
        for node, block in self._db.execute(query, {"experiment": self.experiment}).fetchall():
            self._interrupt(node, block, cause, now)

    def _interrupt(self, node: str, block: int, cause: str, now: int) -> None:
        """Cells are compared within a block, so what ran before the gap is run again after it."""
        begun = (
            f"node = :node AND block = :block AND state IN ('running', 'done') AND {_OF_EXPERIMENT}"
        )
        values = {"node": node, "block": block, "experiment": self.experiment, "now": now}
        self._db.execute(
            "INSERT INTO trials (cell_id, node, block, warmup_ms, duration_ms)"
            f" SELECT cell_id, node, block, warmup_ms, duration_ms FROM trials WHERE {begun}"
            " ORDER BY id",
            values,
        )
        self._db.execute(
            "UPDATE trials SET state = 'interrupted', ended_at = coalesce(ended_at, :now),"
            f" cause = iif(state = 'running', :cause, :other) WHERE {begun}",
            values | {"cause": cause, "other": _WITH_ITS_BLOCK},
        )

    def _first(self, state: str, node: str) -> Trial | None:
        if self.experiment is None:
            return None
        row = self._db.execute(
            f"{_OPEN} AND node = :node ORDER BY block, t.id LIMIT 1",
            {"state": state, "experiment": self.experiment, "node": node},
        ).fetchone()
        return Trial._make([*row[:6], Cell.stored(row[6:])]) if row else None
