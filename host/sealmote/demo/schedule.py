"""Which fault strikes what, and when. The seed and the length of the run decide all of it."""

import itertools
import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..home.settings import FaultKind

_ROUND_S = 12
_LASTS = 0.1, 0.4  # of a round
_DELAY_MS = 100, 1500  # each way; beyond 1,000 a node resends before its ACK can come
_LOSS_PCT = 20, 60


class Fault(NamedTuple):
    at_s: float
    kind: FaultKind
    node: str | None
    lasts_s: float | None  # None for the broker, which `serve` restarts in its own time
    delay_ms: int | None
    loss_pct: int | None


def schedule(
    kinds: Sequence[FaultKind], nodes: Sequence[str], seed: int, seconds: float | None
) -> Iterator[Fault]:
    """In order of time, and endless with no `seconds`. Each round has each of `kinds` once."""
    chance = random.Random(seed)
    rounds = math.ceil(seconds / _ROUND_S) if seconds else None
    round_s = seconds / rounds if seconds and rounds else _ROUND_S
    for number in itertools.islice(itertools.count(), rounds):
        faults = []
        for kind in kinds:
            # The last fifth is left free, so that a short run's faults all begin within it.
            at_s = round((number + chance.uniform(0, 0.8)) * round_s, 2)
            lasts_s = round(chance.uniform(*_LASTS) * round_s, 2)
            on_host = kind in (FaultKind.BROKER, FaultKind.OBSERVER)
            node = None if on_host else chance.choice(nodes)
            delay_ms = chance.randint(*_DELAY_MS) if kind is FaultKind.DELAY else None
            loss_pct = chance.randint(*_LOSS_PCT) if kind is FaultKind.LOSS else None
            lasts = None if kind is FaultKind.BROKER else lasts_s
            faults.append(Fault(at_s, kind, node, lasts, delay_ms, loss_pct))
        yield from sorted(faults, key=lambda fault: fault.at_s)
