"""Several experiments' results as one. Their blocks are never paired, so their nodes stay apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from .results import Results


def combine(parts: Sequence[tuple[str, Results]]) -> Results:
    """Each comes with a name for its home."""
    if len(parts) == 1:
        return parts[0][1]
    nodes = [(home, {c.node for c in r.cells} | {m.node for m in r.metered}) for home, r in parts]
    homes = Counter(node for _, node in {(home, node) for home, own in nodes for node in own})
    repeats = Counter((home, node) for home, own in nodes for node in own)

    def renamed(home: str, results: Results) -> Results:
        def board(node: str) -> str:
            return f"{home}/{node}" if homes[node] > 1 else node

        def name(node: str) -> str:
            experiment = results.experiment if repeats[home, node] > 1 else None
            return board(node) + (f" in {experiment.name}" if experiment else "")

        return replace(
            results,
            cells=[replace(c, node=name(c.node), board=board(c.node)) for c in results.cells],
            metered=[replace(m, node=name(m.node)) for m in results.metered],
            gaps=[replace(gap, node=gap.node and name(gap.node)) for gap in results.gaps],
        )

    every = [renamed(*part) for part in parts]
    experiments = [each for results in every for each in results.experiments]
    return replace(
        every[0],
        experiment=experiments[0] if experiments else None,
        further=experiments[1:],
        runs=list(dict.fromkeys(run for results in every for run in results.runs)),
        started_at=min(filter(None, (results.started_at for results in every)), default=None),
        ended_at=max(filter(None, (results.ended_at for results in every)), default=None),
        bin_us=max(results.bin_us for results in every),
        gaps=[gap for results in every for gap in results.gaps],
        cells=[cell for results in every for cell in results.cells],
        metered=[metered for results in every for metered in results.metered],
        left_out=list(dict.fromkeys(each for results in every for each in results.left_out)),
    )
