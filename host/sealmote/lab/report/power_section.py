"""The report's section on power: each cell's energy, the trace, and what the meters could see."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from . import cost_sections, document, formats, labels, plots, power_findings, published
from .delay_sections import FOLD_ROWS, SETTING, table
from .document import Figure, Row, Section, Table, Value
from .findings import INTERVAL
from .formats import quantity
from .labels import PUBLISHED, NamedCell
from .power_findings import SIMULATED
from .results import Difference, Metered, Power, Results

_MOST_TRACES = 8
_MEASURED = (
    document.number("Energy", "wh", lambda wh: quantity(wh, "Wh")),
    document.number("Charge", "ah", lambda ah: quantity(ah, "Ah")),
)


def section(results: Results, cells: Sequence[NamedCell]) -> Section:
    left_out = list(_left_out(results))
    if not results.metered:
        quoted = cost_sections.published_power(cells)
        return replace(quoted, tables=[*left_out, *quoted.tables])
    shown = [_marked(named) for named in cells if named.cell.power]
    paragraphs = [
        "Energy is the whole board's, idle time and radio included. It counts only while a meter "
        "ran, and so do the readings that it is divided by.",
        *power_findings.notes(results),
    ]
    if results.experiment:
        paragraphs[0] += " Warm-ups and unfinished trials are left out of each setting."
    if results.experiment and shown and not any(_power(named).difference_w for named in shown):
        paragraphs.append("A difference needs a plain control, measured in the same block.")
    traces = [
        _trace(metered, cells, f"power-run-{index}")
        for index, metered in enumerate(results.metered[:_MOST_TRACES], 1)
    ]
    if len(traces) < len(results.metered):
        paragraphs.append(f"The first {len(traces)} nodes' traces are drawn. The JSON has all.")
    tables = [*_energy(results, shown), *_differences(shown), _meters(results, cells), *left_out]
    return Section("power", "Power", paragraphs, [*_bars(shown), *traces], tables)


def _power(named: NamedCell) -> Power:
    assert named.cell.power
    return named.cell.power


def _marked(named: NamedCell) -> NamedCell:
    """A simulated meter joins the marks here alone, since no other figure rests on it."""
    marks = [*named.cell.marks, SIMULATED] if _power(named).simulated else named.cell.marks
    return replace(named, cell=replace(named.cell, marks=marks))


def _milli(value: float | None) -> float | None:
    return None if value is None else 1000 * value


def _bars(cells: Sequence[NamedCell]) -> Iterator[Figure]:
    for name, title, field, unit in (
        ("power", "Mean power", "mean_w", "W"),
        ("power-reading", "Energy for each reading delivered", "reading_j", "J"),
    ):
        values = [(named, getattr(_power(named), field)) for named in cells]
        if not (values := [(named, value) for named, value in values if value is not None]):
            continue
        rows = []
        for named, value in values:
            quoted_w = named.paper.wh if named.paper and unit == "W" else None
            text = quantity(value, unit)
            rows.append(plots.Bar(named.name, [(value, named.colour)], text, None, quoted_w))
        shown = [named for named, _ in values]
        keys = labels.profile_keys(shown)
        if any(row.reference for row in rows):
            devices = sorted({paper.device for named in shown if (paper := named.paper)})
            keys.append((plots.INK, f"{formats.listed(devices)} in {PUBLISHED}"))
        heading = plots.Heading(name, title, labels.caveat(shown))
        yield plots.bars(heading, rows, {"W": "Watts", "J": "Joules"}[unit], formats.number, keys)


def _energy(results: Results, cells: Sequence[NamedCell]) -> Iterator[Table]:
    if not cells:
        return
    columns = [
        *_MEASURED,
        document.number("Wh for an hour", "hour_wh"),
        document.number("Ah for an hour", "hour_ah"),
        document.number("Mean W", "mean_w"),
        document.number("J a reading", "reading_j"),
        document.number("Coverage", "coverage_pct", formats.percent),
        document.number("Step, mW", "step_mw"),
    ]
    if battery := results.battery_mah:
        heading = f"Life on {formats.number(battery)} mAh"
        columns.append(document.number(heading, "battery_h", power_findings.life))

    def values(named: NamedCell) -> Sequence[Value]:
        p = _power(named)
        figures = [p.wh, p.ah, p.hour_wh, p.hour_ah, p.mean_w, p.reading_j, 100 * p.coverage]
        return [*figures, _milli(p.step_w), p.battery_h][: len(columns)]

    def quote(paper: published.Cell) -> list[Value]:
        return [None, None, paper.wh, paper.ah, *[None] * (len(columns) - 4)]

    note = "Energy and charge are as measured, in the share of the time that was covered."
    if any(named.paper for named in cells):
        note += f" Rows in italics are from {PUBLISHED}, over about an hour each."
    if battery:
        note += " Battery life is the capacity over the mean current, with no losses."
    yield table("power", "Energy and charge", columns, cells, values, note, quote)


def _in_thousandths(found: Difference | None) -> list[Value]:
    return [*map(_milli, (found.mean, found.low, found.high) if found else [None] * 3)]


def _differences(cells: Sequence[NamedCell]) -> Iterator[Table]:
    rows, shown = [], []
    for named in cells:
        power = _power(named)
        if found := power.difference_w:
            figures = _in_thousandths(found) + _in_thousandths(power.difference_reading_j)
            verdict = found.verdict("draws more", "draws less")
            verdict = "too small for this meter" if power.too_small else verdict
            rows.append(Row([named.name, *figures, found.blocks, verdict], named.source))
            shown.append(named)
    columns = [
        SETTING,
        document.number("Power, mW", "difference_mw", formats.signed),
        document.interval(INTERVAL, "mw"),
        document.number("A reading, mJ", "difference_mj", formats.signed),
        document.interval(INTERVAL, "mj"),
        document.number("Blocks", "blocks"),
        document.text("Verdict on power", "verdict"),
    ]
    if rows:
        title, caveat = "Power and energy less the control's", labels.caveat(shown)
        note = "The controls are those of the delays."
        yield Table("power-differences", title, columns, rows, note, caveat, len(rows) > FOLD_ROWS)


def _source(metered: Metered, cells: Sequence[NamedCell]) -> list[str]:
    """Empty where nothing was emulated or simulated."""
    own = [named for named in cells if named.cell.node == metered.node and named.cell.marks]
    marks = dict.fromkeys(mark for named in own for mark in named.source.split(", "))
    return [*marks, SIMULATED] if metered.simulated else [*marks]


def _meters(results: Results, cells: Sequence[NamedCell]) -> Table:
    columns = [
        *document.texts("Node", "Meter"),
        document.number("Resolution", "current_step_a", lambda a: quantity(a, "A") or "unknown"),
        document.number("Coverage", "coverage_pct", formats.percent),
        document.number("Gaps", "gaps"),
        *_MEASURED,
        document.number("Mean W", "mean_w"),
    ]
    rows = [
        Row(
            [m.node, formats.listed(m.meters), m.current_step_a, 100 * m.coverage, m.gap_count,
             m.wh, m.ah, m.mean_w],
            ", ".join(_source(m, cells)) or "measured",
        )
        for m in results.metered
    ]  # fmt: skip
    simulated = formats.listed([m.node for m in results.metered if m.simulated])
    caveat = simulated and f"{SIMULATED.capitalize()}: {simulated}."
    note = "Over the whole of each trace, with any warm-ups and pauses."
    return Table("power-meters", "Meters", columns, rows, note, caveat, len(rows) > FOLD_ROWS)


def _left_out(results: Results) -> Iterator[Table]:
    columns = document.texts("Recording", "Meter", "Reason")
    rows = [
        Row([each.recording, each.meter, each.reason], SIMULATED if each.simulated else "record")
        for each in results.left_out
    ]
    if rows:
        caveat = SIMULATED.capitalize() + "." if all(r.source == SIMULATED for r in rows) else ""
        title, folded = "Recordings that were left out", len(rows) > FOLD_ROWS
        yield Table("power-left-out", title, columns, rows, "", caveat, folded)


def _trace(metered: Metered, cells: Sequence[NamedCell], name: str) -> Figure:
    """Each mean is a level step, which stops at a gap."""
    start = metered.started_at
    size, x_axis = plots.time_axis(start, metered.ended_at)
    x: list[float] = []
    y: list[float] = []
    for point in metered.trace:
        cuts = {at for gap in metered.gaps for at in gap if point.started_at < at < point.ended_at}
        for first, last in pairwise([point.started_at, *sorted(cuts), point.ended_at]):
            is_gap = any(gap[0] <= first < gap[1] for gap in metered.gaps)
            x += [(first - start) / size, (last - start) / size]
            y += [math.nan if is_gap or point.mean_w is None else point.mean_w] * 2
    spans = [((first - start) / size, (last - start) / size) for first, last in metered.gaps]
    width = formats.duration(metered.trace[0].ended_at - start) if metered.trace else ""
    note = f"A step is the mean over {width}."
    if len(spans) < metered.gap_count:
        note += f" The longest {len(spans)} of {metered.gap_count:,} gaps are drawn."
    caveat = ", ".join(_source(metered, cells)).capitalize()
    title = f"Power over the whole run: {metered.node}"
    return plots.points(
        plots.Heading(name, title, caveat and caveat + ".", note),
        [plots.Series(x, y, plots.GREEN, joined=True)],
        x_axis,
        ("Power", lambda watts: quantity(watts, "W")),
        [(plots.GAP, "not measured")] if spans else [],
        spans,
        True,
    )
