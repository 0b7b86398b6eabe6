"""The figure of merit of Dinu et al.'s Triathlon. Lower is better."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from ..common import Row
from .rows import cost, grouped

PLATFORMS = ("atmega128", "msp430", "cortex-m3")  # the paper's


class Metrics(NamedTuple):
    """Of one build of a cipher on one platform, or the weights that are given to them."""

    code: float
    ram: float
    time: float


def best_builds(rows: Sequence[Row], weights: Metrics) -> dict[str, tuple[float, Row]]:
    """Of one scenario on one target: each cipher's best score and its build, best first."""
    built = [row for row in rows if not row["absent"]]
    metrics = [Metrics(row["code_bytes"], row["ram_bytes"], cost(row)) for row in built]
    least = [min(column) for column in zip(*metrics, strict=True)]
    scores = [
        sum(w * m / low for w, m, low in zip(weights, each, least, strict=True)) for each in metrics
    ]
    best: dict[str, tuple[float, Row]] = {}
    for score, row in sorted(zip(scores, built, strict=True), key=lambda pair: pair[0]):
        best.setdefault(row["algorithm"], (score, row))
    return best


def figures(platforms: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """The mean of each platform's best score, best first, for the ciphers that ran on all."""
    first, *others = platforms
    found = {
        name: fmean([score, *(other[name] for other in others)])
        for name, score in first.items()
        if all(name in other for other in others)
    }
    return dict(sorted(found.items(), key=lambda item: item[1]))


def mark(rows: Sequence[Row], weights: Metrics) -> None:
    """Gives each cipher's best build its score, and its figure if the paper's platforms ran."""
    triathlon = [row for row in rows if row["workload"] == "triathlon"]
    for scenario in grouped(triathlon, "phase").values():
        best = {
            target: best_builds(found, weights)
            for (target,), found in grouped(scenario, "target").items()
        }
        overall = figures(
            {name: score for name, (score, _) in best.get(target, {}).items()}
            for target in PLATFORMS
        )
        for target, builds in best.items():
            for name, (score, row) in builds.items():
                row["score"] = score
                row["figure_of_merit"] = overall.get(name) if target in PLATFORMS else None
