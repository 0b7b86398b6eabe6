"""From a store to the results of a report."""

from collections import Counter
from dataclasses import fields
from pathlib import Path

from sealnode import VERSION

from ...store import database, measurements
from ...store.measured import Group, NodeInCell, Span
from .metering import measure
from .power_tally import PowerTally
from .results import DELAYS, Cell, Results
from .tally import Tally, bin_us

_PLANNED = ("payload_bytes", "interval_ms", "cpu_mhz")  # a control matches these, in this order


def analyse(
    store_file: Path,
    experiment: str | None = None,
    power_file: Path | None = None,
    battery_mah: float | None = None,
) -> Results:
    with database.reading(store_file) as db:
        source = measurements.load(db, experiment)
        span = source.span or Span(0, 0)
        tallies = {(g.node, g.id): Tally(g.profile, g.agreement, span) for g in source.groups}
        metered, energies, left_out = measure(power_file, source) if power_file else ([], {}, [])
        powers = {
            (group.node, group.id): PowerTally(energies[group.node], group.windows)
            for group in source.groups
            if group.node in energies
        }
        for group, block, messages in source.messages:
            tallies[group.node, group.id].add(messages, block)
            if power := powers.get((group.node, group.id)):
                power.add(messages, block)
    cells = []
    for node in dict.fromkeys(group.node for group in source.groups):
        groups = [group for group in source.groups if group.node == node]
        for group, label in zip(groups, _labels(groups), strict=True):
            control = _control(group, groups)
            against = None if control is None else tallies[node, control]
            cell = _cell(group, label, tallies[node, group.id], control, against)
            if power := powers.get((node, group.id)):
                baseline = None if control is None else powers[node, control]
                cell.power = power.summary(baseline, battery_mah)
            cells.append(cell)
    return Results(
        version=VERSION,
        experiment=source.experiment,
        runs=source.runs,
        started_at=span.started_at if source.span else None,
        ended_at=span.ended_at if source.span else None,
        bin_us=bin_us(span),
        gaps=source.gaps,
        cells=cells,
        metered=metered,
        left_out=left_out,
        battery_mah=battery_mah,
    )


def _control(group: Group, groups: list[Group]) -> int | None:
    """The first of the `plain` cells that are most like it, unless that is itself."""
    plain = [
        other
        for other in groups
        if other.profile == "plain" and other.transport == group.transport and other.blocks
    ]
    if not plain or not group.blocks:
        return None
    best = max(plain, key=lambda other: [getattr(other, n) == getattr(group, n) for n in _PLANNED])
    return None if best is group else best.id


def _labels(groups: list[Group]) -> list[str]:
    """Payload, interval and clock appear only where they vary."""
    varied = [name for name in _PLANNED if len({getattr(group, name) for group in groups}) > 1]
    units = dict(zip(_PLANNED, ("B", "ms", "MHz"), strict=True))
    labels = []
    for group in groups:
        words = [group.profile, group.transport, group.agreement, group.curve, group.cipher]
        words += [f"{getattr(group, n)}{units[n]}" for n in varied if getattr(group, n) is not None]
        labels.append(" ".join(filter(None, words)))
    uses = Counter(labels)
    return [
        f"{label} #{group.id}" if uses[label] > 1 else label
        for group, label in zip(groups, labels, strict=True)
    ]


def _marks(group: Group) -> list[str]:
    """A mark holds for the cell if it held for any of its trials."""
    runtimes = [about.get("runtime") for about in group.descriptions]
    marks = [runtime for runtime in ("emulated", "host") if runtime in runtimes]
    if any(about.get("sensor") in ("simulated", "replay") for about in group.descriptions):
        marks.append("simulated")
    return marks


def _cell(
    group: Group, label: str, tally: Tally, control: int | None, against: Tally | None
) -> Cell:
    about = group.descriptions[-1] if group.descriptions else {}
    reported_mhz = about.get("cpu_mhz")
    busy_us = tally.busy_us()
    idle_us = None
    if busy_us is not None and group.interval_ms is not None:
        idle_us = max(0.0, group.interval_ms * 1000 - busy_us)
    stored = {each.name: getattr(group, each.name) for each in fields(NodeInCell)}
    stored["cpu_mhz"] = group.cpu_mhz or (reported_mhz if isinstance(reported_mhz, int) else None)
    return Cell(
        **stored,
        label=label,
        about=about,
        marks=_marks(group),
        control=control,
        messages=tally.messages,
        readings=tally.readings,
        resends=tally.resends,
        handshakes=tally.handshakes,
        loss=group.lost / group.taken if group.taken and group.lost is not None else None,
        delays={name: tally.summary(name, against) for name in DELAYS},
        transport_clock="ntp" if group.profile == "classic" else "bounded",
        transport_bound_us=tally.transport_bound_us(),
        sizes=tally.sizes(),
        busy_us=busy_us,
        idle_us=idle_us,
        series=tally.series(),
    )
