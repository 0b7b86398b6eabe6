"""The report's section on power: each cell's energy, the trace, and what the meters could see."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from . import document, formats, labels, parts, plots, power_findings, published
from .document import Figure, Row, Section, Table, Value
from .findings import INTERVAL
from .formats import quantity
from .labels import PUBLISHED, NamedCell
from .parts import SETTING, folding_table
from .power_findings import SIMULATED
from .results import Difference, Metered, Power, Results
from .statistics import interval

_MOST_TRACES = 8
_MEASURED = (
    document.number("Energy", "wh", lambda wh: quantity(wh, "Wh")),
    document.number("Charge", "ah", lambda ah: quantity(ah, "Ah")),
)


def section(results: Results, cells: Sequence[NamedCell]) -> Section:
    if not results.metered:
        return parts.section("power", "Power", _left_out(results), *_published(cells))
    shown = [_marked(cell) for cell in cells if cell.power]
    figures = [
        _bars(shown, "power", "Mean power", "mean_w", "W"),
        _bars(shown, "power-reading", "Energy for each reading delivered", "reading_j", "J"),
    ]
    for index, metered in enumerate(results.metered[:_MOST_TRACES], 1):
        figures.append(_trace(metered, cells, f"power-run-{index}"))
    tables = _energy(results, shown), _differences(shown), _meters(results, cells)
    return parts.section("power", "Power", *figures, *tables, _left_out(results))


def _published(cells: Sequence[NamedCell]) -> tuple[Figure | None, Table]:
    """The paper's power, for a run that measured none."""
    papers = {labels.paper_name(cell.paper): cell.paper for cell in cells if cell.paper}
    title = "Published energy for about an hour"
    caveat = f"Published by {PUBLISHED}. None was measured here."
    charge = document.number("Charge, Ah", "ah", lambda value: formats.number(value, 2))
    columns = [SETTING, document.number("Energy, Wh", "wh"), charge, document.text("Note", "note")]
    rows = [Row([name, p.wh, p.ah, p.note], PUBLISHED) for name, p in papers.items()]
    bars = [
        plots.Bar(name, [(paper.wh, plots.GREY)], f"{formats.number(paper.wh)} Wh")
        for name, paper in papers.items()
        if paper.wh is not None
    ]
    heading = plots.Heading("power", title, caveat)
    figure = plots.bars(heading, bars, "Wh", formats.number) if bars else None
    return figure, Table("power", title, columns, rows, "", caveat, True)


def _power(cell: NamedCell) -> Power:
    assert cell.power
    return cell.power


def _marked(cell: NamedCell) -> NamedCell:
    """A simulated meter joins the marks here alone, since no other figure rests on it."""
    return replace(cell, marks=[*cell.marks, SIMULATED]) if _power(cell).simulated else cell


def _milli(value: float | None) -> float | None:
    return None if value is None else 1000 * value


def _bars(cells: list[NamedCell], name: str, title: str, field: str, unit: str) -> Figure | None:
    rows, shown = [], [cell for cell in cells if getattr(cell.power, field) is not None]
    for cell in shown:
        value = getattr(cell.power, field)
        quoted_w = cell.paper.wh if cell.paper and unit == "W" else None
        text = quantity(value, unit)
        by_block = _power(cell).block_means_w if unit == "W" else _power(cell).block_readings_j
        low, high = interval(list(by_block.values()))
        whisker = None if low is None or high is None else (max(low, 0), high)
        rows.append(plots.Bar(cell.name, [(value, cell.colour)], text, whisker, quoted_w))
    papers = [cell.paper for cell in shown if cell.paper]
    keys = parts.legend(shown, papers if any(row.reference for row in rows) else ())
    heading = plots.Heading(name, title, labels.caveat(shown))
    axis = {"W": "Watts", "J": "Joules"}[unit] + f", and {INTERVAL}" * any(r.whisker for r in rows)
    return plots.bars(heading, rows, axis, formats.number, keys) if rows else None


def _energy(results: Results, cells: Sequence[NamedCell]) -> Table:
    columns = [
        *_MEASURED,
        *document.numbers(hour_wh="Wh for an hour", hour_ah="Ah for an hour"),
        *document.numbers(mean_w="Mean W", reading_j="J a reading"),
        document.number("Coverage", "coverage_pct", formats.percent),
        document.number("Step, mW", "step_mw"),
    ]
    if battery := results.battery_mah:
        heading = f"Life on {formats.number(battery)} mAh"
        columns.append(document.number(heading, "battery_h", power_findings.life))

    def values(cell: NamedCell) -> Sequence[Value]:
        p = _power(cell)
        figures = [p.wh, p.ah, p.hour_wh, p.hour_ah, p.mean_w, p.reading_j, 100 * p.coverage]
        return [*figures, _milli(p.step_w), p.battery_h][: len(columns)]

    def quote(paper: published.Cell) -> list[Value]:
        return [None, None, paper.wh, paper.ah, *[None] * (len(columns) - 4)]

    note = "Energy and charge are as measured, in the share of the time that was covered."
    if any(cell.paper for cell in cells):
        note += f" Rows in italics are from {PUBLISHED}, over about an hour each."
    if battery:
        note += " Battery life is the capacity over the mean current, with no losses."
    return parts.cell_table("power", "Energy and charge", columns, cells, values, note, quote)


def _in_thousandths(found: Difference | None) -> list[Value]:
    return [*map(_milli, (found.mean, found.low, found.high) if found else [None] * 3)]


def _differences(cells: Sequence[NamedCell]) -> Table:
    rows, shown = [], []
    for cell in cells:
        power = _power(cell)
        if found := power.difference_w:
            figures = _in_thousandths(found) + _in_thousandths(power.difference_reading_j)
            verdict = found.verdict("draws more", "draws less")
            verdict = "too small for this meter" if power.too_small else verdict
            rows.append(Row([cell.name, *figures, found.blocks, verdict], cell.source))
            shown.append(cell)
    columns = [
        SETTING,
        document.number("Power, mW", "difference_mw", formats.signed),
        document.interval(INTERVAL, "mw"),
        document.number("A reading, mJ", "difference_mj", formats.signed),
        document.interval(INTERVAL, "mj"),
        document.number("Blocks", "blocks"),
        document.text("Verdict on power", "verdict"),
    ]
    title, note = "Power and energy less the control's", "The controls are those of the delays."
    return folding_table("power-differences", title, columns, rows, note, labels.caveat(shown))


def _source(metered: Metered, cells: Sequence[NamedCell]) -> str:
    """Empty where nothing was emulated or simulated."""
    own = [cell for cell in cells if cell.node == metered.node and cell.marks]
    marks = dict.fromkeys(mark for cell in own for mark in cell.source.split(", "))
    return ", ".join([*marks, SIMULATED] if metered.simulated else marks)


def _meters(results: Results, cells: Sequence[NamedCell]) -> Table:
    columns = [
        *document.texts("Node", "Meter"),
        document.number("Resolution", "current_step_a", lambda a: quantity(a, "A") or "unknown"),
        document.number("Coverage", "coverage_pct", formats.percent),
        document.number("Gaps", "gaps"),
        *_MEASURED,
        document.number("Mean W", "mean_w"),
    ]
    rows = []
    for m in results.metered:
        figures = m.current_step_a, 100 * m.coverage, m.gap_count, m.wh, m.ah, m.mean_w
        source = _source(m, cells) or "measured"
        rows.append(Row([m.node, formats.listed(m.meters), *figures], source))
    simulated = formats.listed([m.node for m in results.metered if m.simulated])
    caveat = simulated and f"{SIMULATED.capitalize()}: {simulated}."
    note = "Over the whole of each trace, with any warm-ups and pauses."
    return folding_table("power-meters", "Meters", columns, rows, note, caveat)


def _left_out(results: Results) -> Table:
    columns = document.texts("Recording", "Meter", "Reason")
    rows = [
        Row([each.recording, each.meter, each.reason], SIMULATED if each.simulated else "record")
        for each in results.left_out
    ]
    caveat = SIMULATED.capitalize() + "." if all(r.source == SIMULATED for r in rows) else ""
    title = "Recordings that were left out"
    return folding_table("power-left-out", title, columns, rows, "", caveat)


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
    caveat = _source(metered, cells).capitalize()
    title = f"Power over the whole run: {metered.node}"
    heading = plots.Heading(name, title, caveat and caveat + ".", note)
    line = plots.Series(x, y, plots.GREEN, joined=True)
    y_axis = "Power", lambda watts: quantity(watts, "W")
    keys = [(plots.GAP, "not measured")] if spans else []
    return plots.points(heading, [line], x_axis, y_axis, keys, spans, True)
