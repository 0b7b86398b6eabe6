"""What the nodes say that they took, beside what the store holds."""

import itertools
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ..home.folder import Home
from ..store import database, latest, rows
from ..store.status import node_statuses
from ..support.errors import UserError
from .nodes import DemoNode, Values

_MEDIANS = (
    *("node_key_us", "encrypt_us", "transport_us", "transport_bound_us", "observer_key_us"),
    *("decrypt_us", "round_trip_us", "payload_bytes", "frame_bytes", "envelope_bytes"),
    "handshake_bytes",
)
_STEPS_PER_UNIT = {"temperature_c": 100, "humidity_pct": 1000, "pressure_hpa": 1000}


class Tally:
    """Made before a run, so that what earlier runs left in the home is not counted."""

    def __init__(self, home: Home) -> None:
        self._home = home
        with database.reading(home.store_file) as db:
            self._last_message = latest.last_message(db)
        self._rejected_before = self._rejected()

    def summary(self, nodes: Iterable[DemoNode]) -> dict[str, Any]:
        each = [self._of(node) for node in nodes]
        keys = ("taken", "stored", "lost", "surplus")
        totals: dict[str, Any] = {key: sum(node[key] for node in each) for key in keys}
        return totals | {"rejected": self._rejected() - self._rejected_before, "nodes": each}

    def _rejected(self) -> int:
        with database.reading(self._home.store_file) as db:
            return sum(sum(each.rejected.values()) for each in node_statuses(db).values())

    def _of(self, node: DemoNode) -> dict[str, Any]:
        with database.reading(self._home.store_file) as db:
            everything = (
                dict(zip(rows.NAMES, row, strict=True)) for row in rows.select(db, node.name)
            )
            stored = [row for row in everything if row["message"] > self._last_message]
        boots: dict[object, list[Values]] = {}
        for row in stored:
            values = tuple(round((row[key] or 0) * steps) for key, steps in _STEPS_PER_UNIT.items())
            # A classic message names no boot.
            boot = row["profile"] != "classic" and (row["generation"], row["boot"])
            boots.setdefault(boot, []).append(values)
        settings = self._home.node(node.name)
        lives = node.lives
        if settings.profile == "classic":
            lives = [list(itertools.chain(*lives))]
        lost, surplus = compare(lives, list(boots.values()))

        summary = {"node": node.name, "interpreter": node.runtime}
        return (
            summary
            | settings.model_dump(mode="json", include={*rows.SETTINGS, "deep_sleep"})
            | {key: stored[-1][key] if stored else None for key in ("runtime", "sensor", "backend")}
            | {"taken": node.taken, "stored": len(stored), "lost": lost, "surplus": surplus}
            | {key: _median([row[key] for row in stored]) for key in _MEDIANS}
        )


def insist_on_exactly_once(summary: dict[str, Any]) -> None:
    wrong = [
        f"{node['node']} took {node['taken']} readings, with {node['lost']} not stored"
        + (f" and {node['surplus']} stored twice or never taken" if node["surplus"] else "")
        for node in summary["nodes"]
        if node["lost"] or node["surplus"]
    ]
    if wrong:
        seed = "" if summary["seed"] is None else f" --seed {summary['seed']}"
        raise UserError(f"{'; '.join(wrong)}; to keep the evidence, run with{seed} --home DIR")


def compare(lives: Sequence[list[Values]], boots: Sequence[list[Values]]) -> tuple[int, int]:
    """How many readings were taken and not stored, and how many are stored twice or never taken.

    Values are compared boot by boot, so that a duplicate cannot make up for a loss.
    """

    def counted(groups: Sequence[list[Values]]) -> Counter[tuple[int, Values]]:
        numbered = enumerate(filter(None, groups))
        return Counter((number, values) for number, group in numbered for values in group)

    taken, stored = counted(lives), counted(boots)
    return (taken - stored).total(), (stored - taken).total()


def _median(values: list[int | None]) -> int | None:
    known = [value for value in values if value is not None]
    return statistics.median_low(known) if known else None
