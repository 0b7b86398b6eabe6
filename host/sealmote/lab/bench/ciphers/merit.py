"""The figure of merit of Dinu et al.'s Triathlon. Lower is better."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple


class Metrics(NamedTuple):
    """Of one build of a cipher on one platform, or the weights that are given to them."""

    code: float
    ram: float
    time: float


EQUAL = Metrics(1, 1, 1)


def scores(builds: Sequence[Metrics], weights: Metrics) -> list[float]:
    """Each metric is divided by the least that any of a platform's builds has."""
    least = [min(column) for column in zip(*builds, strict=True)]
    return [
        sum(weight * value / low for weight, value, low in zip(weights, build, least, strict=True))
        for build in builds
    ]


def figures(platforms: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """The mean of each platform's best score, best first, for the ciphers that ran on all."""
    first, *others = platforms
    found = {
        name: fmean([score, *(other[name] for other in others)])
        for name, score in first.items()
        if all(name in other for other in others)
    }
    return dict(sorted(found.items(), key=lambda item: item[1]))
