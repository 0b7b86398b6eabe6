"""From a store to the results of a report."""

from collections import Counter
from dataclasses import fields, replace
from pathlib import Path

from sealnode import VERSION

from ...store import database, measurements
from ...store.measured import Group, NodeInCell, Span
from .metering import measure
from .power_tally import PowerTally
from .results import DELAYS, SWITCHES, Cell, Results
from .selection import Selection
from .tally import Tally, bin_us

# A control matches these, in this order.
_PLANNED = ("deep_sleep", "wifi_power_saving", "payload_bytes", "interval_ms", "cpu_mhz")
_UNITS = {"payload_bytes": "B", "interval_ms": "ms", "cpu_mhz": "MHz"}
_RUNTIMES = ("modelled", "emulated", "host")
_EVERYTHING = Selection()


def analyse(
    store_file: Path,
    experiment: str | None = None,
    power_file: Path | None = None,
    battery_mah: float | None = None,
    selection: Selection = _EVERYTHING,
) -> Results:
    with database.reading(store_file) as db:
        source = measurements.load(db, experiment)
        source = replace(source, groups=list(filter(selection.has, source.groups)))
        span = source.span or Span(0, 0)
        tallies = {(g.node, g.id): Tally(g.profile, g.agreement, span) for g in source.groups}
        metered, energies, left_out = (
            measure(power_file, source, selection) if power_file else ([], {}, [])
        )
        powers = {
            (group.node, group.id): PowerTally(energies[group.node], group.windows)
            for group in source.groups
            if group.node in energies
        }
        for group, block, messages in source.messages:
            if tally := tallies.get((group.node, group.id)):
                tally.add(messages, block)
            if power := powers.get((group.node, group.id)):
                power.add(messages, block)
    cells = []
    for node in dict.fromkeys(group.node for group in source.groups):
        groups = [group for group in source.groups if group.node == node]
        described = [about for group in groups for about in group.descriptions]
        for group, label in zip(groups, _labels(groups), strict=True):
            if not tallies[node, group.id].messages:  # it never ran, so it could not say
                group.descriptions = group.descriptions or described[-1:]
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
        gaps=[gap for gap in source.gaps if not gap.node or selection.has_node(gap.node)],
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
    """What follows the cipher appears only where it varies."""
    varied = [name for name in _PLANNED if len({getattr(group, name) for group in groups}) > 1]
    labels = []
    for group in groups:
        words = [group.profile, group.transport, group.agreement, group.curve, group.cipher]
        words += [
            f"{getattr(group, n)}{_UNITS[n]}" for n in _UNITS if n in varied and getattr(group, n)
        ]
        words += [SWITCHES[n].get(getattr(group, n), "") for n in SWITCHES if n in varied]
        labels.append(" ".join(filter(None, words)))
    uses = Counter(labels)
    return [
        f"{label} #{group.id}" if uses[label] > 1 else label
        for group, label in zip(groups, labels, strict=True)
    ]


def _marks(group: Group) -> list[str]:
    """A mark holds for the cell if it held for any of its trials."""
    runtimes = [about.get("runtime") for about in group.descriptions]
    marks = [runtime for runtime in _RUNTIMES if runtime in runtimes]
    if not marks and (not runtimes or any(runtime != "hardware" for runtime in runtimes)):
        marks.append("unknown")
    if any(about.get("lagged") for about in group.descriptions):
        marks.append("lagged")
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
