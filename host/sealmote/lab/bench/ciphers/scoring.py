"""Applies the Triathlon's figure of merit to measured rows."""

from collections.abc import Sequence

from . import merit
from .merit import Metrics
from .published import PLATFORMS
from .rows import Row, cost, grouped


def best_builds(rows: Sequence[Row], weights: Metrics) -> dict[str, tuple[float, Row]]:
    """Of one scenario on one target: each cipher's best score and its build, best first."""
    built = [row for row in rows if not row["absent"]]
    metrics = [Metrics(row["code_bytes"], row["ram_bytes"], cost(row)) for row in built]
    best: dict[str, tuple[float, Row]] = {}
    scored = zip(merit.scores(metrics, weights), built, strict=True)
    for score, row in sorted(scored, key=lambda pair: pair[0]):
        best.setdefault(row["algorithm"], (score, row))
    return best


def mark(rows: Sequence[Row], weights: Metrics) -> None:
    """Gives each cipher's best build its score, and its figure if the paper's platforms ran."""
    triathlon = [row for row in rows if row["workload"] == "triathlon"]
    for scenario in grouped(triathlon, "phase").values():
        best = {
            target: best_builds(found, weights)
            for (target,), found in grouped(scenario, "target").items()
        }
        figures = merit.figures(
            {name: score for name, (score, _) in best.get(target, {}).items()}
            for target in PLATFORMS
        )
        for target, builds in best.items():
            for name, (score, row) in builds.items():
                row["score"] = score
                row["figure_of_merit"] = figures.get(name) if target in PLATFORMS else None
