"""Which recordings a report uses, and what they say of each node over the whole run."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

from ...store.measured import Source, Span
from ..power import energy, store
from ..power.energy import EnergyByInterval, Recorded
from .results import LeftOut, Metered, PowerPoint
from .selection import Selection
from .tally import BINS, bin_us


def measure(
    path: Path, source: Source, selection: Selection
) -> tuple[list[Metered], dict[str, EnergyByInterval], list[LeftOut]]:
    """A node's energies have the ends of each of its windows among its moments."""
    metered, energies = [], {}
    with store.reading(path) as db:
        wanted = [r for r in energy.recordings(db) if not r.node or selection.has_node(r.node)]
        chosen, left_out = choose(wanted, source)
        for node, recorded in sorted(chosen.items()):
            span = Span(min(r.started_at for r in recorded), max(r.ended_at for r in recorded))
            if source.experiment and source.span:
                span = source.span
            edges = [*range(span.started_at, span.ended_at, bin_us(span)), span.ended_at]
            windows = [w for group in source.groups if group.node == node for w in group.windows]
            ends = [at for window in windows for at in (window.started_at, window.ended_at)]
            energies[node] = energy.by_interval(db, recorded, edges + ends)
            metered.append(_metered(node, recorded, energies[node], edges))
    return metered, energies, left_out


def choose(
    recorded: list[Recorded], source: Source
) -> tuple[dict[str, list[Recorded]], list[LeftOut]]:
    chosen: dict[str, list[Recorded]] = defaultdict(list)
    reasons: dict[Recorded, str] = {}
    known = source.known_nodes
    reported = {group.node for group in source.groups}
    span = source.span or Span(0, 0)
    for each in recorded:
        node = each.node or (known[0] if len(known) == 1 else None)
        again = "record again"
        if each.source == "import":
            again = f"run `sealmote power remove {each.id}`, and import it again"
        assign = f"run `sealmote power assign {each.id} NODE`"
        during = each.started_at < span.ended_at and each.ended_at > span.started_at
        if not each.aligned:
            reasons[each] = f"its times count from zero; {again} with --start TIME"
        elif source.experiment and not during:
            # A meter's own recording belongs to another time. A log's clock may just be wrong.
            if each.source == "import" and not any(
                each.started_at < end and each.ended_at > start for start, end in source.other_spans
            ):
                reasons[each] = "it lies outside this experiment; check its clock and time zone"
        elif node is None:
            reasons[each] = f"it names no node; {assign}"
        elif source.experiment and node not in reported:
            reasons[each] = f"{node} is not in this experiment; {assign}"
        else:
            chosen[node].append(each)
    for node, own in chosen.items():
        if real := [each for each in own if each.source != "simulated"]:
            chosen[node] = real
            reasons |= {r: f"{node} has a real meter" for r in own if r.source == "simulated"}
    left_out = [
        LeftOut(each.id, each.node, each.meter, each.source == "simulated", reasons[each])
        for each in recorded
        if each in reasons
    ]
    return chosen, left_out


def _metered(
    node: str, recorded: list[Recorded], energies: EnergyByInterval, edges: list[int]
) -> Metered:
    start, end = edges[0], edges[-1]
    total = energies.between(start, end)
    gaps = np.concatenate(([start], energies.bounds, [end])).clip(start, end).reshape(-1, 2)
    gaps = gaps[gaps[:, 0] < gaps[:, 1]]
    longest = np.sort((gaps[:, 0] - gaps[:, 1]).argsort(kind="stable")[:BINS])
    return Metered(
        node=node,
        meters=total.meters or sorted({each.meter for each in recorded}),
        simulated=recorded[0].source == "simulated",
        current_step_a=total.step_a,
        started_at=start,
        ended_at=end,
        coverage=total.covered_us / max(1, end - start),
        wh=total.joules / 3600 if total.covered_us else None,
        ah=total.ah,
        mean_w=total.watts,
        gap_count=len(gaps),
        gaps=[(first, last) for first, last in gaps[longest].tolist()],
        trace=[PowerPoint(*ends, energies.between(*ends).watts) for ends in pairwise(edges)],
    )
