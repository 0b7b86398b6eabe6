"""How far an experiment has come, from the store alone."""

import sqlite3
from typing import Any

from .database import named_rows
from .trials import Cell

_TRIALS = f"""
SELECT node, block, cell_id, state, cause, duration_ms, started_at, ended_at, taken,
    (SELECT sum(stored) FROM boots WHERE trial_id = t.id) AS stored,
    {", ".join(Cell._fields)}
FROM trials t JOIN whole_cells c ON c.id = cell_id
WHERE experiment_id = ? ORDER BY node, block, t.id
"""
_UNFINISHED = """
SELECT e.name FROM trials t JOIN cells c ON c.id = cell_id
JOIN experiments e ON e.id = experiment_id WHERE state IN ('waiting', 'running')
ORDER BY state = 'running' DESC, e.id DESC LIMIT 1
"""


def of_unfinished(db: sqlite3.Connection, now: int) -> dict[str, Any] | None:
    """The progress of the experiment that runs, or else of the newest that has trials left."""
    found = db.execute(_UNFINISHED).fetchone()
    return progress(db, found[0], now) if found else None


def progress(db: sqlite3.Connection, name: str, now: int) -> dict[str, Any] | None:
    """None if it has never run. Times left assume that nothing more goes wrong."""
    found = db.execute("SELECT id FROM experiments WHERE name = ?", (name,)).fetchone()
    if not found:
        return None
    by_node: dict[str, list[dict[str, Any]]] = {}
    for trial in named_rows(db, _TRIALS, found):
        by_node.setdefault(trial["node"], []).append(trial)
    nodes = [{"node": node} | _of_node(trials, now) for node, trials in by_node.items()]
    return {
        "experiment": name,
        "finished": all(node["block"] is None for node in nodes),
        "seconds_left": max(node["seconds_left"] for node in nodes),
        "nodes": nodes,
    }


def _of_node(trials: list[dict[str, Any]], now: int) -> dict[str, Any]:
    def those(*states: str) -> list[dict[str, Any]]:
        return [trial for trial in trials if trial["state"] in states]

    done, left = those("done"), those("running") + those("waiting")
    running = left[0] if left and left[0]["state"] == "running" else None
    due_at = running["started_at"] + 1000 * running["duration_ms"] if running else None
    waiting_ms = sum(trial["duration_ms"] for trial in those("waiting"))
    taken, stored = (sum(trial[key] or 0 for trial in done) for key in ("taken", "stored"))
    return {
        "done": len(done),
        "trials": len(done) + len(left),
        "block": left[0]["block"] if left else None,
        "cell": Cell.stored([running[key] for key in Cell._fields])._asdict() if running else None,
        "due_at": due_at,
        "seconds_left": round(waiting_ms / 1000 + max((due_at or 0) - now, 0) / 1e6),
        "taken": taken,
        "lost": max(taken - stored, 0),
        "interrupted": len(those("interrupted")),
        "refused_cells": len({trial["cell_id"] for trial in those("refused")}),
        "refused": sorted({trial["cause"] for trial in those("refused")}),
    }
